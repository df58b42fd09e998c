/* One protocol buffer, streamed through gzip a field at a time. After a failure it takes no more.
 */
#ifndef SUREFOOT_REPORT_PPROF_WIRE_H
#define SUREFOOT_REPORT_PPROF_WIRE_H

#include <pb_encode.h>

struct wire {
    pb_ostream_t stream;
    uint64_t string_count;
    int error; /* the first errno */
};

enum { WIRE_LONGEST_NUMBER = 10 };

/* A number, or `count` of something: `numbers` to pack, `bytes`, or the `fields` of a message. */
struct wire_field {
    uint32_t tag;
    uint64_t number;
    const uint64_t *numbers;
    const uint8_t *bytes;
    const struct wire_field *fields;
    size_t count;
};

/* False with errno set. */
bool wire_open(struct wire *wire, int fd);
bool wire_close(struct wire *wire);

void wire_put_number(struct wire *wire, uint32_t tag, uint64_t number);
void wire_put_message(struct wire *wire, uint32_t tag, const struct wire_field *fields,
                      size_t count);

/* Packs a number so that it ends at `end`, and returns its size. */
size_t wire_pack_before(uint8_t *end, uint64_t number);

/* Returns how many strings came before it. */
uint64_t wire_put_string(struct wire *wire, uint32_t tag, const char *text);

#endif
