#include "cli/premises.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/clocks.h"
#include "common/files.h"
#include "common/packet.h"

enum { FOLDER = O_PATH | O_DIRECTORY | O_CLOEXEC };

int premises_open_folder(const struct premises *premises, const char *path)
{
    char steps[PATH_MAX];
    snprintf(steps, sizeof steps, "%s", path);
    int folder = openat(premises->root, ".", FOLDER);
    for (char *rest = steps + 1; rest && folder >= 0;) {
        int next = openat(folder, strsep(&rest, "/"), FOLDER | O_NOFOLLOW);
        close_if_open(&folder);
        folder = next;
    }
    if (folder >= 0 || errno != ENOTDIR)
        return folder;
    /* A link is on the way. Only Linux 5.6 and later can follow it as the JVM would. */
    struct open_how how = {.flags = FOLDER, .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};
    return (int)syscall(SYS_openat2, premises->root, path, &how, sizeof how);
}

static bool is_peer(int connection, pid_t pid)
{
    struct ucred peer;
    errno = EADDRINUSE;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
           peer.pid == pid;
}

int premises_connect(const struct premises *premises, const char *name, int type)
{
    int file = openat(premises->tmp, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (file < 0)
        return -1;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d", file);
    int connection = socket(AF_UNIX, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (connect(connection, (struct sockaddr *)&address, sizeof address) != 0 ||
        !is_peer(connection, premises->jvm->pid) || !process_refresh(premises->jvm))
        close_if_open(&connection);
    close_if_open(&file);
    return connection;
}

static uint64_t elapsed_ns(const struct premises *premises)
{
    return clock_ns(CLOCK_MONOTONIC) - premises->start_ns;
}

int premises_time_left_ms(const struct premises *premises)
{
    int left = PATIENCE_MS - (int)(elapsed_ns(premises) / NS_PER_MS);
    return left > 0 ? left : 0;
}

bool premises_wait(const struct premises *premises, int limit_ms)
{
    enum { SHARE_OF_TIME_SO_FAR = 32 };
    uint64_t elapsed = elapsed_ns(premises);
    if (elapsed / NS_PER_MS >= (uint64_t)limit_ms)
        return false;
    sleep_ns(elapsed / SHARE_OF_TIME_SO_FAR);
    return process_refresh(premises->jvm);
}
