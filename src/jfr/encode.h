/* A growing run of bytes in JFR's encodings. If memory runs out, it stops growing and remembers. */
#ifndef SUREFOOT_JFR_ENCODE_H
#define SUREFOOT_JFR_ENCODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct jfr_bytes {
    uint8_t *data;
    size_t size, capacity;
    bool failed;
};

void jfr_put(struct jfr_bytes *bytes, const void *data, size_t size);

#endif
