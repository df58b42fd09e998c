/* A bounded cursor over bytes in JFR's encodings. A read that does not fit gives 0, and so does
 * each later one, so that a caller need only check `failed` at the end. */
#ifndef SUREFOOT_JFR_DECODE_H
#define SUREFOOT_JFR_DECODE_H

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { JFR_LONGEST_STRING = 65535 }; /* in characters; no name in a class file is longer */

struct jfr_cursor {
    const uint8_t *at, *end;
    bool failed;
};

static inline uint64_t jfr_refuse(struct jfr_cursor *cursor)
{
    cursor->at = cursor->end;
    cursor->failed = true;
    return 0;
}

static inline size_t jfr_left(const struct jfr_cursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

static inline void jfr_skip(struct jfr_cursor *cursor, uint64_t size)
{
    if (size > jfr_left(cursor))
        jfr_refuse(cursor);
    else
        cursor->at += size;
}

static inline uint64_t jfr_take_byte(struct jfr_cursor *cursor)
{
    return cursor->at < cursor->end ? *cursor->at++ : jfr_refuse(cursor);
}

/* Seven bits to a byte, lowest first, but all eight of a ninth byte. */
static inline uint64_t jfr_take_number(struct jfr_cursor *cursor)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 56; shift += 7) {
        uint64_t byte = jfr_take_byte(cursor);
        number |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    return number | jfr_take_byte(cursor) << 56;
}

void jfr_skip_numbers(struct jfr_cursor *cursor, size_t count);

/* Eight bytes, of which the first is the lowest. */
static inline uint64_t jfr_word_at(const uint8_t *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return le64toh(word);
}

/* The highest bit of each byte that ends a number, but for a ninth. */
static inline uint64_t jfr_ends_in(uint64_t word)
{
    return ~word & 0x8080808080808080U;
}

/* The number of the items that follow, each of which takes at least a byte. */
static inline size_t jfr_take_count(struct jfr_cursor *cursor)
{
    uint64_t count = jfr_take_number(cursor);
    return count <= jfr_left(cursor) ? count : jfr_refuse(cursor);
}

/* True if the next string is only the key of a constant, which is then taken. */
bool jfr_take_string_key(struct jfr_cursor *cursor, uint64_t *key);

void jfr_skip_string(struct jfr_cursor *cursor);

/* The next string in UTF-8 or modified UTF-8, to free(). It is "" if it is null or a key, and is
 * cut after JFR_LONGEST_STRING characters. NULL if memory ran out. */
char *jfr_take_string(struct jfr_cursor *cursor);

#endif
