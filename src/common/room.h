/* Arrays that grow. */
#ifndef SUREFOOT_COMMON_ROOM_H
#define SUREFOOT_COMMON_ROOM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* `array` is the address of a pointer from malloc(). False, and no change, if memory ran out. */
static inline bool make_room(void *array, size_t *capacity, size_t count, size_t size)
{
    typedef void *__attribute__((may_alias)) any_pointer;
    any_pointer *items = array;
    if (*items && count <= *capacity)
        return true;
    /* Not reallocarray(), which would reach libc's realloc() even in a crash report. */
    size_t bytes;
    void *grown =
        realloc(*items, __builtin_mul_overflow(2 * count + 1, size, &bytes) ? PTRDIFF_MAX : bytes);
    if (!grown)
        return false;
    *items = grown;
    *capacity = 2 * count + 1;
    return true;
}

#endif
