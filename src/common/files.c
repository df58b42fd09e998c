#include "common/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

void close_if_open(int *fd)
{
    int cause = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = cause;
}

bool append_file(int from, uint64_t most, int to)
{
    off_t length = lseek(to, 0, SEEK_END);
    off_t done = 0; /* the position of `from` may be another process's too */
    ssize_t copied;
    do {
        uint64_t left = most - (uint64_t)done;
        copied = sendfile(to, from, &done, left < INT_MAX ? left : INT_MAX);
    } while (copied > 0);
    int cause = errno;
    if (copied < 0 && ftruncate(to, length) == 0) /* half a recording would spoil the others */
        errno = cause;
    return copied == 0;
}

const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : P_tmpdir;
}

bool is_file_at(int fd, const char *path)
{
    struct stat a, b;
    return fstat(fd, &a) == 0 && stat(path, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

bool is_being_recorded_into(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    bool is_locked = fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close_if_open(&fd);
    return is_locked;
}
