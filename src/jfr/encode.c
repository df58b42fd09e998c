#include "jfr/encode.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_NUMBER_SIZE = 9 };
enum { NULL_STRING = 0, UTF8_STRING = 3 };
enum { HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, SURROGATES = 0x400, REPLACEMENT = 0xfffd };

void jfr_buffer_clear(struct jfr_buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct jfr_buffer){0};
}

static bool reserve(struct jfr_buffer *buffer, size_t more)
{
    if (buffer->failed || more <= buffer->capacity - buffer->size)
        return !buffer->failed;
    size_t capacity = (buffer->size + more) * 3 / 2 + 256;
    uint8_t *data = realloc(buffer->data, capacity);
    if (data) {
        buffer->data = data;
        buffer->capacity = capacity;
    }
    buffer->failed = !data;
    return !buffer->failed;
}

void jfr_put(struct jfr_buffer *buffer, const void *data, size_t size)
{
    if (size > 0 && reserve(buffer, size)) {
        memcpy(buffer->data + buffer->size, data, size);
        buffer->size += size;
    }
}

void jfr_put_buffer(struct jfr_buffer *buffer, const struct jfr_buffer *source)
{
    buffer->failed |= source->failed;
    jfr_put(buffer, source->data, source->size);
}

/* Seven bits to a byte, the lowest first. A ninth byte holds eight. */
static size_t encode_number(uint8_t *bytes, uint64_t number)
{
    size_t size = 0;
    for (; number >= 0x80 && size < MAX_NUMBER_SIZE - 1; number >>= 7)
        bytes[size++] = (uint8_t)(number | 0x80);
    bytes[size++] = (uint8_t)number;
    return size;
}

void jfr_put_number(struct jfr_buffer *buffer, uint64_t number)
{
    if (reserve(buffer, MAX_NUMBER_SIZE))
        buffer->size += encode_number(buffer->data + buffer->size, number);
}

static void insert_number(struct jfr_buffer *buffer, size_t offset, uint64_t number)
{
    uint8_t bytes[MAX_NUMBER_SIZE];
    size_t size = encode_number(bytes, number);
    if (reserve(buffer, size)) {
        memmove(buffer->data + offset + size, buffer->data + offset, buffer->size - offset);
        memcpy(buffer->data + offset, bytes, size);
        buffer->size += size;
    }
}

/* Takes one sequence, or else one stray byte. Lets surrogates and Java's two-byte NUL through. */
static uint32_t take_sequence(const uint8_t **next, const uint8_t *end)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    uint8_t lead = *(*next)++;
    if (lead < 0x80)
        return lead;
    size_t more = lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : 1;
    if (lead < 0xc0 || lead > 0xf4 || more > (size_t)(end - *next))
        return REPLACEMENT;
    uint32_t code = lead & (0x3f >> more);
    for (size_t i = 0; i < more; i++) {
        if (((*next)[i] & 0xc0) != 0x80)
            return REPLACEMENT;
        code = code << 6 | ((*next)[i] & 0x3f);
    }
    bool is_java_nul = more == 1 && code == 0;
    if ((code < least[more] && !is_java_nul) || code > 0x10ffff)
        return REPLACEMENT;
    *next += more;
    return code;
}

static uint32_t take_character(const uint8_t **next, const uint8_t *end)
{
    uint32_t code = take_sequence(next, end);
    if (code - HIGH_SURROGATE < SURROGATES && *next < end) {
        const uint8_t *after = *next;
        uint32_t low = take_sequence(&after, end) - LOW_SURROGATE;
        if (low < SURROGATES) {
            *next = after;
            return 0x10000 + (code - HIGH_SURROGATE) * SURROGATES + low;
        }
    }
    return code - HIGH_SURROGATE < 2 * SURROGATES ? REPLACEMENT : code;
}

static void put_character(struct jfr_buffer *buffer, uint32_t code)
{
    static const uint8_t lead[] = {0, 0xc0, 0xe0, 0xf0};
    size_t more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    if (!reserve(buffer, 1 + more))
        return;
    buffer->data[buffer->size++] = (uint8_t)(lead[more] | code >> 6 * more);
    while (more-- > 0)
        buffer->data[buffer->size++] = 0x80 | (code >> 6 * more & 0x3f);
}

/* Even "" is written as UTF-8, because async-profiler's converter takes no other kind of symbol. */
void jfr_put_text(struct jfr_buffer *buffer, const char *text, size_t size)
{
    jfr_put_number(buffer, text ? UTF8_STRING : NULL_STRING);
    if (!text)
        return;
    size_t start = buffer->size;
    for (const uint8_t *next = (const uint8_t *)text, *end = next + size; next < end;)
        put_character(buffer, take_character(&next, end));
    insert_number(buffer, start, buffer->size - start);
}

void jfr_put_string(struct jfr_buffer *buffer, const char *text)
{
    jfr_put_text(buffer, text, text ? strlen(text) : 0);
}

size_t jfr_begin_event(struct jfr_buffer *buffer, uint64_t type)
{
    size_t start = buffer->size;
    jfr_put_number(buffer, type);
    return start;
}

/* An event begins with its size, which counts its own bytes too. */
void jfr_end_event(struct jfr_buffer *buffer, size_t start)
{
    uint8_t unused[MAX_NUMBER_SIZE];
    size_t body = buffer->size - start;
    size_t size_of_size = 1;
    while (encode_number(unused, body + size_of_size) > size_of_size)
        size_of_size++;
    insert_number(buffer, start, body + size_of_size);
}
