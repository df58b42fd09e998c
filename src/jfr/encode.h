/* A growing run of bytes in JFR's encodings. If memory runs out, it stops growing and remembers,
 * so a caller checks once, at the end. All zeros is an empty run. */
#ifndef SUREFOOT_JFR_ENCODE_H
#define SUREFOOT_JFR_ENCODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct jfr_buffer {
    uint8_t *data;
    size_t size, capacity;
    bool failed;
};

void jfr_buffer_clear(struct jfr_buffer *buffer);

/* Adds `size` bytes for the caller to fill, and returns them or NULL. */
void *jfr_put_room(struct jfr_buffer *buffer, size_t size);

void jfr_put(struct jfr_buffer *buffer, const void *data, size_t size);
/* Passes on a failure of `source`. */
void jfr_put_buffer(struct jfr_buffer *buffer, const struct jfr_buffer *source);

/* Any integer, boolean or id. Cast a negative `int` to uint32_t first. */
void jfr_put_number(struct jfr_buffer *buffer, uint64_t number);
void jfr_put_numbers(struct jfr_buffer *buffer, const uint32_t *numbers, size_t count);

/* Takes UTF-8, modified UTF-8 or NULL, and writes UTF-8. Stray bytes and lone surrogates stay as
 * they are: Java's parsers show U+FFFD for them, and Surefoot's reports show their values. */
void jfr_put_text(struct jfr_buffer *buffer, const char *text, size_t size);
void jfr_put_string(struct jfr_buffer *buffer, const char *text);

/* An event's fields go between these two. The first returns the `start` that the second takes. */
size_t jfr_begin_event(struct jfr_buffer *buffer, uint64_t type);
void jfr_end_event(struct jfr_buffer *buffer, size_t start);

#endif
