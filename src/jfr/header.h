/* What begins each chunk. */
#ifndef SUREFOOT_JFR_HEADER_H
#define SUREFOOT_JFR_HEADER_H

#include <stdint.h>

/* Its numbers are big-endian, and its offsets count from its own start. */
struct __attribute__((packed)) jfr_header {
    char magic[4];
    uint16_t major, minor;
    uint64_t size, last_checkpoint, metadata;
    uint64_t start_ns, duration_ns, start_ticks, ticks_per_second;
    uint32_t flags; /* the highest byte is 0 in a finished chunk */
};
_Static_assert(sizeof(struct jfr_header) == 68, "the format fixes it");

#endif
