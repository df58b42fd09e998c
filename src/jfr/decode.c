/* A string begins with a byte that names its encoding. */
#include "jfr/decode.h"

#include <stdlib.h>

#include "jfr/format.h"

/* Goes on by eight bytes at a time, and returns how many numbers are left. It stops at one of nine
 * bytes, whose last may look like any other. */
static size_t skip_words(struct jfr_cursor *cursor, size_t count)
{
    const uint8_t *at = cursor->at;
    uint64_t before = UINT64_C(1) << 63; /* the ends in the word before */
    for (; cursor->end - at >= 8; at += 8) {
        uint64_t ends = jfr_ends_in(jfr_word_at(at));
        if (!ends || (ends & -ends) > before) /* eight bytes in a row end nothing */
            break;
        size_t ended = (ends >> 7) * 0x0101010101010101U >> 56;
        if (ended >= count) {
            while (--count > 0)
                ends &= ends - 1;
            cursor->at = at + __builtin_ctzll(ends) / 8 + 1;
            return 0;
        }
        count -= ended;
        before = ends;
    }
    cursor->at = at - __builtin_clzll(before) / 8;
    return count;
}

/* Most of a file is frames, which are runs of numbers. */
void jfr_skip_numbers(struct jfr_cursor *cursor, size_t count)
{
    for (; count > 0 && (count = skip_words(cursor, count)) > 0 && !cursor->failed; count--)
        jfr_take_number(cursor);
}

bool jfr_take_string_key(struct jfr_cursor *cursor, uint64_t *key)
{
    if (jfr_left(cursor) == 0 || *cursor->at != JFR_STRING_KEY)
        return false;
    cursor->at++;
    *key = jfr_take_number(cursor);
    return true;
}

/* Takes all that comes before the characters, and returns how many there are. */
static size_t take_head(struct jfr_cursor *cursor, enum jfr_encoding *encoding)
{
    *encoding = (enum jfr_encoding)jfr_take_byte(cursor);
    if (*encoding > JFR_LATIN_1)
        return jfr_refuse(cursor);
    if (*encoding == JFR_STRING_KEY)
        jfr_take_number(cursor);
    return *encoding >= JFR_UTF_8 ? jfr_take_count(cursor) : 0;
}

static void skip_characters(struct jfr_cursor *cursor, enum jfr_encoding encoding, size_t count)
{
    if (encoding != JFR_UTF_16_NUMBERS)
        jfr_skip(cursor, count);
    else
        while (count-- > 0)
            jfr_take_number(cursor);
}

void jfr_skip_string(struct jfr_cursor *cursor)
{
    enum jfr_encoding encoding;
    size_t length = take_head(cursor, &encoding);
    skip_characters(cursor, encoding, length);
}

/* In modified UTF-8, where NUL takes two bytes and each half of a surrogate pair takes three. */
static char *put_character(char *out, uint16_t code)
{
    if (code >= 0x800) {
        *out++ = (char)(0xe0 | code >> 12);
        *out++ = (char)(0x80 | (code >> 6 & 0x3f));
    } else if (code >= 0x80 || code == 0) {
        *out++ = (char)(0xc0 | code >> 6);
    } else {
        *out = (char)code;
        return out + 1;
    }
    *out = (char)(0x80 | (code & 0x3f));
    return out + 1;
}

char *jfr_take_string(struct jfr_cursor *cursor)
{
    enum jfr_encoding encoding;
    size_t length = take_head(cursor, &encoding);
    size_t kept = length < JFR_LONGEST_STRING ? length : JFR_LONGEST_STRING;
    char *string = malloc(3 * kept + 1);
    if (!string)
        return NULL;
    size_t plain = encoding == JFR_UTF_8 ? strnlen((const char *)cursor->at, kept) : 0;
    char *out = mempcpy(string, cursor->at, plain);
    cursor->at += plain;
    for (size_t i = plain; i < kept; i++) {
        uint64_t code =
            encoding == JFR_UTF_16_NUMBERS ? jfr_take_number(cursor) : jfr_take_byte(cursor);
        if (encoding == JFR_UTF_8 && code != 0)
            *out++ = (char)code;
        else
            out = put_character(out, (uint16_t)code);
    }
    *out = '\0';
    skip_characters(cursor, encoding, length - kept);
    return string;
}
