/* One chunk's threads, stacks, methods and names. Each goes into the file once, in the checkpoint
 * event of the next flush. All zeros is an empty set. */
#ifndef SUREFOOT_JFR_WRITE_CONSTANTS_H
#define SUREFOOT_JFR_WRITE_CONSTANTS_H

#include "jfr/intern.h"
#include "jfr/records.h"
#include "jfr/write_metadata.h"

struct jfr_new_constants {
    struct jfr_new_pool {
        struct jfr_intern_table known; /* only counts, for threads and old objects */
        struct jfr_buffer pending;
        size_t pending_count;
    } pools[POOL_TYPE_COUNT];
    struct jfr_intern_table class_ids, libraries;
    struct jfr_buffer key;
    struct jfr_buffer methods; /* an array, in the order of their ids */
    uint64_t frame_count;
    uint8_t short_id_count;
    bool failed; /* memory ran out */
};

/* Comes first in a chunk. Adds the frame types and the thread states. */
void jfr_begin_constants(struct jfr_new_constants *constants);
jfr_id jfr_define_method(struct jfr_new_constants *constants, const struct jfr_method *method);
jfr_id jfr_define_symbol(struct jfr_new_constants *constants, const char *text);
jfr_id jfr_define_class(struct jfr_new_constants *constants, const char *name);
jfr_id jfr_define_old_object(struct jfr_new_constants *constants, jfr_id class);
jfr_id jfr_define_thread(struct jfr_new_constants *constants, const struct jfr_thread *thread);
jfr_id jfr_define_stack(struct jfr_new_constants *constants, const struct jfr_frame *frames,
                        size_t count, bool is_incomplete);

size_t jfr_pending_constant_bytes(const struct jfr_new_constants *constants);

/* Moves the pending constants to `out`. `to_previous` leads from this event to the chunk's
 * checkpoint before it, or is 0. */
void jfr_put_checkpoint(struct jfr_buffer *out, struct jfr_new_constants *constants, uint64_t stamp,
                        int64_t to_previous);

void jfr_forget_constants(struct jfr_new_constants *constants);

#endif
