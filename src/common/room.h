/* Arrays that grow. */
#ifndef SUREFOOT_COMMON_ROOM_H
#define SUREFOOT_COMMON_ROOM_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* `array` is the address of a pointer from malloc(). False, and no change, if memory ran out. */
static inline bool make_room(void *array, size_t *capacity, size_t count, size_t size)
{
    void *items;
    memcpy(&items, array, sizeof items);
    if (items && count <= *capacity)
        return true;
    items = reallocarray(items, 2 * count + 1, size);
    if (!items)
        return false;
    memcpy(array, &items, sizeof items);
    *capacity = 2 * count + 1;
    return true;
}

#endif
