/* Empties wide.jfr when its reader first lets go of mapped pages. */
#include <sys/mman.h>
#include <unistd.h>

__attribute__((visibility("default"))) int madvise(void *addr, size_t len, int advice)
{
    (void)addr, (void)len, (void)advice;
    return truncate("wide.jfr", 0);
}
