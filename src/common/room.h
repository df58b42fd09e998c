/* Arrays that grow. */
#ifndef SUREFOOT_COMMON_ROOM_H
#define SUREFOOT_COMMON_ROOM_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* `array` is the address of a pointer from malloc(). False, and no change, if memory ran out. */
static inline bool make_room(void *array, size_t *capacity, size_t count, size_t size)
{
    typedef void *__attribute__((may_alias)) any_pointer;
    any_pointer *items = array;
    if (*items && count <= *capacity)
        return true;
    void *grown = reallocarray(*items, 2 * count + 1, size);
    if (!grown)
        return false;
    *items = grown;
    *capacity = 2 * count + 1;
    return true;
}

#endif
