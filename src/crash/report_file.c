#include "crash/report_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "hotspot/flags.h"

static bool error_file_is(const char *path)
{
    const char *pattern = sf_flag_text("ErrorFile");
    return pattern && strcmp(pattern, path) == 0;
}

int report_stream(void)
{
    if (sf_flag_is_on("ErrorFileToStdout", false) || error_file_is("/dev/stdout"))
        return STDOUT_FILENO;
    return sf_flag_is_on("ErrorFileToStderr", false) || error_file_is("/dev/stderr") ? STDERR_FILENO
                                                                                     : -1;
}

/* The JVM expands %p and %% in -XX:ErrorFile. False if that names no folder for files. */
static bool find_chosen_folder(char folder[PATH_MAX])
{
    const char *pattern = sf_flag_text("ErrorFile");
    const char *end = pattern ? strrchr(pattern, '/') : NULL;
    if (!end)
        return false;
    size_t used = 0;
    for (const char *at = pattern; at < end && used < PATH_MAX; at++) {
        bool is_pid = at[0] == '%' && at[1] == 'p';
        used += (size_t)snprintf(folder + used, PATH_MAX - used, is_pid ? "%d" : "%c",
                                 is_pid ? getpid() : *at);
        at += is_pid || (at[0] == '%' && at[1] == '%');
    }
    if (used < PATH_MAX)
        folder[used] = '\0';
    return used < PATH_MAX && strcmp(folder, "/dev") != 0;
}

/* A container's JVM has the same pid after each restart. O_EXCL follows no link. */
static int create_in(const char *folder, const char *extension, char path[PATH_MAX])
{
    enum { MOST_NAMES = 10000 };
    char number[16] = "";
    for (int i = 2; i <= MOST_NAMES; i++) {
        if (snprintf(path, PATH_MAX, "%s/surefoot_crash_%d%s.%s", folder, getpid(), number,
                     extension) >= PATH_MAX)
            return -1;
        int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
        if (fd >= 0 || errno != EEXIST)
            return fd;
        snprintf(number, sizeof number, "-%d", i);
    }
    return -1;
}

int report_file_create(const char *extension, char path[PATH_MAX])
{
    char folder[PATH_MAX];
    int fd = find_chosen_folder(folder) ? create_in(folder, extension, path) : -1;
    if (fd < 0 && syscall(SYS_getcwd, folder, sizeof folder) > 0)
        fd = create_in(strcmp(folder, "/") == 0 ? "" : folder, extension, path);
    return fd >= 0 ? fd : create_in("/tmp", extension, path);
}
