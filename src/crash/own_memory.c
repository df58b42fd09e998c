/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker's names */
#include "crash/own_memory.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent/arena.h"

typedef int (*comparison)(const void *, const void *);

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
void __real_free(void *memory);
void __real_qsort(void *items, size_t count, size_t size, comparison compare);

static _Atomic pthread_t owner;
static struct arena arena;
static _Atomic uintptr_t arena_begin, arena_end; /* for the other threads */

void own_memory_begin(void)
{
    const size_t most = 1 << 30, least = 1 << 20;
    for (size_t size = most; !arena.memory && size >= least; size /= 4)
        arena_create(&arena, size);
    arena.size = arena.memory ? arena.size : 0;
    arena_begin = (uintptr_t)arena.memory;
    arena_end = arena_begin + arena.size;
    owner = pthread_self();
}

void own_memory_end(void)
{
    owner = 0;
    arena_end = 0;
    arena_destroy(&arena);
    arena = (struct arena){0};
}

static bool is_owner(void)
{
    return owner == pthread_self();
}

static bool is_own(const void *memory)
{
    return (uintptr_t)memory < arena_end && (uintptr_t)memory >= arena_begin;
}

/* A block is zeroed, follows its size, and is aligned to two words as libc's are. */
static void *take(size_t size)
{
    enum { PAIR = 2 * sizeof(size_t) };
    size_t *head = size < arena.size
                       ? arena_take(&arena, (size + sizeof size + PAIR - 1) / PAIR * PAIR)
                       : NULL;
    if (!head) {
        errno = ENOMEM;
        return NULL;
    }
    *head = size;
    return head + 1;
}

void *__wrap_malloc(size_t size)
{
    return is_owner() ? take(size) : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    if (!is_owner())
        return __real_calloc(count, size);
    return take(__builtin_mul_overflow(count, size, &size) ? SIZE_MAX : size);
}

void __wrap_free(void *memory)
{
    if (!is_owner() && !is_own(memory))
        __real_free(memory);
}

void *__wrap_realloc(void *memory, size_t size)
{
    if (!is_owner() && !is_own(memory))
        return __real_realloc(memory, size);
    void *copy = __wrap_malloc(size);
    if (!copy || !memory)
        return copy;
    size_t old = is_own(memory) ? ((const size_t *)memory)[-1] : malloc_usable_size(memory);
    return memcpy(copy, memory, old < size ? old : size);
}

char *__wrap_strndup(const char *text, size_t most)
{
    size_t length = strnlen(text, most);
    char *copy = __wrap_calloc(length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

char *__wrap_strdup(const char *text)
{
    return __wrap_strndup(text, strlen(text));
}

static int print_to_new(char **text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    *text = length < 0 ? NULL : __wrap_malloc((size_t)length + 1);
    return *text ? vsnprintf(*text, (size_t)length + 1, format, arguments) : -1;
}

int __wrap_asprintf(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = print_to_new(text, format, arguments);
    va_end(arguments);
    return length;
}

int __wrap___asprintf_chk(char **text, int level, const char *format, ...)
{
    (void)level;
    va_list arguments;
    va_start(arguments, format);
    int length = print_to_new(text, format, arguments);
    va_end(arguments);
    return length;
}

/* Shell's sort, which needs room for one item. glibc's allocates as much as it sorts. */
static void sort_in_place(char *items, size_t count, size_t size, comparison compare)
{
    char item[size];
    for (size_t gap = count; gap > 1;) {
        gap = gap < 5 ? 1 : gap * 5 / 11;
        for (size_t i = gap; i < count; i++) {
            size_t to = i;
            memcpy(item, items + i * size, size);
            for (; to >= gap && compare(items + (to - gap) * size, item) > 0; to -= gap)
                memcpy(items + to * size, items + (to - gap) * size, size);
            memcpy(items + to * size, item, size);
        }
    }
}

void __wrap_qsort(void *items, size_t count, size_t size, comparison compare)
{
    if (is_owner())
        sort_in_place(items, count, size, compare);
    else
        __real_qsort(items, count, size, compare);
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
