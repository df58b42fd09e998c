/* Stands between the writer and libc, through the linker's --wrap. */
#include <errno.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "driver.h"

enum { PAGE = 4096 };

struct faults faults;

ssize_t __real_pwrite(int fd, const void *data, size_t size, off_t offset);
int __real_clock_gettime(clockid_t clock, struct timespec *now);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
void __real_free(void *block);

/* A full disk may still take part of what would lengthen the file, to any byte. */
static ssize_t fill_disk(int fd, const void *data, size_t size, off_t offset)
{
    struct stat file;
    CHECK(fstat(fd, &file) == 0);
    if (offset == file.st_size && offset % 2 == 0) {
        faults.failing_page = 1;
        return __real_pwrite(fd, data, size / 3 | 1, offset);
    }
    errno = ENOSPC;
    return -1;
}

/* Writes up to the end of a page, which is where a kill can cut a write. Every other call is
 * interrupted first. */
ssize_t __wrap_pwrite(int fd, const void *data, size_t size, off_t offset)
{
    static unsigned calls;
    if (calls++ % 2) {
        errno = EINTR;
        return -1;
    }
    size_t room = PAGE - (size_t)offset % PAGE;
    size_t part = size < room ? size : room;
    if (--faults.failing_page == 0)
        return fill_disk(fd, data, part, offset);
    ssize_t written = __real_pwrite(fd, data, part, offset);
    if (faults.after_page)
        faults.after_page(part < size);
    return written;
}

int __wrap_clock_gettime(clockid_t clock, struct timespec *now)
{
    if (!faults.freezes_clock)
        return __real_clock_gettime(clock, now);
    *now = (struct timespec){.tv_sec = clock == CLOCK_REALTIME ? 1800000000 : 1000};
    return 0;
}

static bool allocation_fails(void)
{
    if (--faults.failing_allocation != 0)
        return false;
    errno = ENOMEM;
    return true;
}

void *__wrap_realloc(void *block, size_t size)
{
    if (allocation_fails())
        return NULL;
    faults.live_allocations += !block;
    return __real_realloc(block, size);
}

void *__wrap_malloc(size_t size)
{
    return __wrap_realloc(NULL, size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    if (allocation_fails())
        return NULL;
    faults.live_allocations++;
    return __real_calloc(count, size);
}

void __wrap_free(void *block)
{
    faults.live_allocations -= block != NULL;
    __real_free(block);
}
