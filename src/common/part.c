/* The lock is a POSIX record lock: it names its holder, and ends with it however that dies. */
#include "common/part.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/files.h"

#define WHOLE ".whole"
#define CUT_SHORT ".cut"

static void name_offer(char offer[PATH_MAX], const char *folder)
{
    snprintf(offer, PATH_MAX, "%s/.offer", folder);
}

bool part_offer(const char *folder, const char *file)
{
    char offer[PATH_MAX];
    name_offer(offer, folder);
    return symlink(file, offer) == 0;
}

void part_withdraw_offer(const char *folder)
{
    char offer[PATH_MAX];
    name_offer(offer, folder);
    unlink(offer);
}

bool part_begin(struct part *part, const char *folder)
{
    char offer[PATH_MAX];
    name_offer(offer, folder);
    snprintf(part->path, sizeof part->path, "%s/jvm-XXXXXX", folder);
    part->fd = mkostemp(part->path, O_CLOEXEC);
    if (part->fd >= 0 && rename(offer, part->path) == 0) {
        close(part->fd);
        part->fd = open(part->path, O_RDWR | O_CLOEXEC);
    }
    return part->fd >= 0 && fcntl(part->fd, F_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0;
}

void part_finish(struct part *part, bool is_whole)
{
    char finished[sizeof part->path + sizeof WHOLE];
    snprintf(finished, sizeof finished, "%s%s", part->path, is_whole ? WHOLE : CUT_SHORT);
    rename(part->path, finished); /* closing drops the lock, so the new name comes first */
    close(part->fd);
}

enum part_state part_state_of(const char *path)
{
    const char *suffix = strchr(basename(path), '.');
    if (suffix)
        return strcmp(suffix, WHOLE) == 0 ? PART_WHOLE : PART_CUT_SHORT;
    return part_writer(path) ? PART_IN_USE : PART_ABANDONED;
}

pid_t part_writer(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    struct flock lock = {.l_type = F_RDLCK};
    bool held = fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close(fd);
    return held && lock.l_pid > 0 ? lock.l_pid : 0;
}

bool part_append(const char *path, int fd)
{
    int part = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
    if (part < 0)
        return errno == ELOOP;
    bool is_copied = append_file(part, UINT64_MAX, fd);
    close(part);
    return is_copied;
}
