#include "jfr/encode.h"

#include <stdlib.h>
#include <string.h>

#include "jfr/format.h"

enum { MAX_NUMBER_SIZE = 9 };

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

void *jfr_put_room(struct jfr_buffer *buffer, size_t size)
{
    if (size == 0 || !reserve(buffer, size))
        return NULL;
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

void jfr_put(struct jfr_buffer *buffer, const void *data, size_t size)
{
    void *room = jfr_put_room(buffer, size);
    if (room)
        memcpy(room, data, size);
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

void jfr_put_numbers(struct jfr_buffer *buffer, const uint32_t *numbers, size_t count)
{
    if (!reserve(buffer, count * MAX_NUMBER_SIZE))
        return;
    size_t size = buffer->size;
    for (size_t i = 0; i < count; i++)
        size += encode_number(buffer->data + size, numbers[i]);
    buffer->size = size;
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

/* The ten bits of the surrogate that `in` begins with, or -1. `half` is its second byte's top. */
static int surrogate_bits(const uint8_t *in, uint8_t half)
{
    bool is_surrogate = in[0] == 0xed && (in[1] & 0xf0) == half && (in[2] & 0xc0) == 0x80;
    return is_surrogate ? (in[1] & 0x0f) << 6 | (in[2] & 0x3f) : -1;
}

/* Modified UTF-8 differs from UTF-8 in two ways: NUL takes two bytes, and a character beyond 16
 * bits is two surrogates of three bytes each. `out` has room for `size` bytes. Returns how many it
 * got. */
static size_t to_standard_utf8(uint8_t *out, const uint8_t *in, size_t size)
{
    const uint8_t *start = out;
    for (const uint8_t *end = in + size; in < end;) {
        int high = end - in >= 6 ? surrogate_bits(in, 0xa0) : -1;
        int low = high >= 0 ? surrogate_bits(in + 3, 0xb0) : -1;
        if (low >= 0) {
            int code = 0x10000 + (high << 10 | low);
            *out++ = 0xf0 | code >> 18;
            for (int shift = 12; shift >= 0; shift -= 6)
                *out++ = 0x80 | (code >> shift & 0x3f);
            in += 6;
        } else if (end - in >= 2 && in[0] == 0xc0 && in[1] == 0x80) {
            *out++ = 0;
            in += 2;
        } else {
            *out++ = *in++;
        }
    }
    return (size_t)(out - start);
}

/* Even "" is written as UTF-8, because async-profiler's converter takes no other kind of symbol. */
void jfr_put_text(struct jfr_buffer *buffer, const char *text, size_t size)
{
    jfr_put_number(buffer, text ? JFR_UTF_8 : JFR_NULL_STRING);
    if (!text || !reserve(buffer, size))
        return;
    size_t start = buffer->size;
    buffer->size += to_standard_utf8(buffer->data + start, (const uint8_t *)text, size);
    insert_number(buffer, start, buffer->size - start);
}

/* The JDK's parser gives null if the first UTF-8 that it meets in a chunk is empty. */
void jfr_put_string(struct jfr_buffer *buffer, const char *text)
{
    if (text && !*text)
        jfr_put_number(buffer, JFR_EMPTY_STRING);
    else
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
