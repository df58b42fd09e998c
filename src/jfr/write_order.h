/* Adds to a JFR file in an order that keeps it valid throughout. Functions that return false set
 * errno, and leave a valid file that can take no more. */
#ifndef SUREFOOT_JFR_WRITE_ORDER_H
#define SUREFOOT_JFR_WRITE_ORDER_H

#include "jfr/encode.h"

enum { JFR_CELL_SIZE = 256 };

/* Offsets count from the start of the chunk. */
struct jfr_chunk_summary {
    uint64_t start_ns, duration_ns; /* the start is since 1970 */
    uint64_t last_checkpoint, metadata;
};

/* Begins as all zeros but for `fd`. */
struct jfr_output {
    int fd;
    uint64_t size;
    uint64_t chunk, filler; /* where the last chunk begins, and the filler that ends it */
    struct jfr_chunk_summary summary;
    uint8_t cell[JFR_CELL_SIZE];
};

/* Adds a chunk that holds nothing. No other chunk of the file may have the same start. */
bool jfr_output_begin_chunk(struct jfr_output *output, uint64_t start_ns);

/* The offset in the chunk that the next event put into `events` will have, for a summary to point
 * at. May pad `events`. */
uint64_t jfr_output_next_offset(const struct jfr_output *output, struct jfr_buffer *events);

/* Adds all of `events` to the last chunk, or none, and gives it a new summary. Alters `events`. */
bool jfr_output_append(struct jfr_output *output, struct jfr_buffer *events,
                       const struct jfr_chunk_summary *summary);

#endif
