/* For a glibc before 2.25, which has no such header. Its kernel may lack the system call too. */
#ifndef SUREFOOT_COMPAT_SYS_RANDOM_H
#define SUREFOOT_COMPAT_SYS_RANDOM_H

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

static inline ssize_t getrandom(void *bytes, size_t size, unsigned flags)
{
    ssize_t count = syscall(__NR_getrandom, bytes, size, flags);
    int device = count < 0 ? open("/dev/urandom", O_RDONLY | O_CLOEXEC) : -1;
    if (device >= 0) {
        count = read(device, bytes, size);
        close(device);
    }
    return count;
}

#endif
