/* What musl, or a glibc from 2.17 to 2.33, lacks. On those, the build includes this first in each
 * file of the agent and the command. The walker needs none of it. */
#ifndef SUREFOOT_COMPAT_LIBC_H
#define SUREFOOT_COMPAT_LIBC_H

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __GLIBC__
#define GLIBC_IS_BEFORE(minor) (!__GLIBC_PREREQ(2, minor))
#else
#define GLIBC_IS_BEFORE(minor) 0

/* GNU's, which never changes the path. */
static inline char *gnu_basename(const char *path)
{
    const char *slash = strrchr(path, '/');
    return (char *)(slash ? slash + 1 : path);
}
#define basename gnu_basename

#define ACCESSPERMS 0777
#define DEFFILEMODE 0666
#endif

/* Older libraries have no names for these. The last two have one number on every CPU. */
#ifndef SYS_memfd_create
#define SYS_memfd_create __NR_memfd_create
#endif
#ifndef SYS_pidfd_send_signal
#define SYS_pidfd_send_signal 424
#endif
#ifndef SYS_openat2
#define SYS_openat2 437
#endif

#if GLIBC_IS_BEFORE(27)
#include <linux/memfd.h>

static inline int memfd_create(const char *name, unsigned flags)
{
    return (int)syscall(SYS_memfd_create, name, flags);
}
#endif

static inline void closefrom(int lowest)
{
    DIR *open_files = opendir("/proc/self/fd");
    if (!open_files)
        return;
    for (struct dirent *entry; (entry = readdir(open_files));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (entry->d_name[0] != '.' && fd >= lowest && fd != dirfd(open_files))
            close(fd);
    }
    closedir(open_files);
}

#endif
