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

/* A number, `count` packed `numbers`, or a message of `count` `fields`, which hold only numbers. */
struct wire_field {
    uint32_t tag;
    uint64_t number;
    const uint64_t *numbers;
    const struct wire_field *fields;
    size_t count;
};

/* False with errno set. */
bool wire_open(struct wire *wire, int fd);
bool wire_close(struct wire *wire);

void wire_put_number(struct wire *wire, uint32_t tag, uint64_t number);
void wire_put_message(struct wire *wire, uint32_t tag, const struct wire_field *fields,
                      size_t count);

/* Returns how many strings came before it. */
uint64_t wire_put_string(struct wire *wire, uint32_t tag, const char *text);

#endif
