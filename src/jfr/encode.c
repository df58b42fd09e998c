#include "jfr/encode.h"

#include <stdlib.h>
#include <string.h>

static bool reserve(struct jfr_bytes *bytes, size_t more) {
    if (bytes->failed || more <= bytes->capacity - bytes->size)
        return !bytes->failed;
    size_t capacity = (bytes->size + more) * 3 / 2 + 64;
    uint8_t *data = realloc(bytes->data, capacity);
    bytes->failed = !data;
    if (data) {
        bytes->data = data;
        bytes->capacity = capacity;
    }
    return !bytes->failed;
}

void jfr_put(struct jfr_bytes *bytes, const void *data, size_t size) {
    if (size > 0 && reserve(bytes, size)) {
        memcpy(bytes->data + bytes->size, data, size);
        bytes->size += size;
    }
}
