/* A malloc to preload, whose one lock a test can take for good. It has no cache for each thread, so
 * it shows every call that glibc's might let through. */
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): glibc's names */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void __libc_free(void *memory);
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

#pragma GCC visibility push(default)

atomic_int malloc_is_locked;

static void wait_for_lock(void)
{
    while (malloc_is_locked)
        pause();
}

void *malloc(size_t size)
{
    wait_for_lock();
    return __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    wait_for_lock();
    return __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    wait_for_lock();
    return __libc_realloc(ptr, size);
}

void free(void *ptr)
{
    wait_for_lock();
    __libc_free(ptr);
}
