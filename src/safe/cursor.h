/* The one bounded cursor behind every parser of foreign bytes. Past its end, or after a fault, it
 * gives zeros and stays failed, so a parser checks once and every loop on it ends. */
#ifndef SF_SAFE_CURSOR_H
#define SF_SAFE_CURSOR_H

#include "safe/reader.h"

typedef struct {
    sf_reader *reader;
    uintptr_t at, end;
    bool failed;
} sf_cursor;

static inline bool sf_cursor_has_more(const sf_cursor *cursor)
{
    return !cursor->failed && cursor->at < cursor->end;
}

SF_INLINE void sf_cursor_skip(sf_cursor *cursor, uint64_t size)
{
    cursor->failed |= cursor->at > cursor->end || size > cursor->end - cursor->at;
    if (!cursor->failed)
        cursor->at += size;
}

SF_INLINE uint64_t sf_cursor_take(sf_cursor *cursor, unsigned width)
{
    uintptr_t at = cursor->at;
    sf_cursor_skip(cursor, width);
    if (SF_UNLIKELY(cursor->failed))
        return 0;
    uint32_t faults = cursor->reader->faults;
    uint64_t value = sf_read(cursor->reader, at, width);
    cursor->failed = cursor->reader->faults != faults;
    return value;
}

/* Splits off the next `size` bytes. */
static inline sf_cursor sf_cursor_take_block(sf_cursor *cursor, uint64_t size)
{
    uintptr_t begin = cursor->at;
    sf_cursor_skip(cursor, size);
    return (sf_cursor){cursor->reader, begin, cursor->at, cursor->failed};
}

#endif
