/* HotSpot's compressed numbers, as in scope records and line tables: up to five bytes, each worth
 * 64 times the one before, ended by a byte below 192. */
#ifndef SF_HOTSPOT_NUMBERS_H
#define SF_HOTSPOT_NUMBERS_H

#include "hotspot/layout.h"
#include "safe/cursor.h"

SF_INLINE uint32_t sf_take_number(sf_cursor *cursor)
{
    enum { MAX_BYTES = 5, LAST_BELOW = 192, BITS = 6 };
    uint32_t value = 0;
    for (unsigned i = 0; i < MAX_BYTES; i++) {
        uint32_t byte = (uint32_t)sf_cursor_take(cursor, 1);
        value += (byte - sf_vm.assumed.number_bias) << (BITS * i);
        if (!SF_UNLIKELY(byte >= LAST_BELOW))
            break;
    }
    return value;
}

/* The sign is in the lowest bit. */
static inline int32_t sf_take_signed_number(sf_cursor *cursor)
{
    uint32_t folded = sf_take_number(cursor);
    return (int32_t)(folded >> 1 ^ -(folded & 1));
}

#endif
