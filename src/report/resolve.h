/* Turns one chunk's stacks and threads into those of one profile, each when it is first asked for.
 */
#ifndef SUREFOOT_REPORT_RESOLVE_H
#define SUREFOOT_REPORT_RESOLVE_H

#include "jfr/reader.h"
#include "report/load.h"

enum { MOST_FRAMES = 1 << 20 }; /* of a stack; the outer ones beyond that are cut off */

/* What has been found so far for each slot of a type, and for the slot that means "absent". */
struct memo {
    const struct jfr_class *type;
    void **found;
};

/* Where in a frame's record each fact is. */
struct frame_fields {
    const struct jfr_class *type;
    struct jfr_reference method, kind;
    size_t line, offset;
};

struct resolver {
    struct profile *profile;
    const struct jfr_reader *reader;
    const struct selection *selection;
    bool has_offsets; /* other recorders put other things in a C frame's bytecodeIndex */
    bool is_out_of_memory;

    /* private */
    struct memo stacks, methods, kernel_functions, threads;
    struct memo libraries, kinds;
    struct frame_fields fields;
    struct cached_frame *cache;
    uint32_t *frames;
    size_t frame_capacity;
};

/* Stands for a stack that the selection does not take. */
extern struct profile_stack stack_left_out;

/* These return NULL if memory ran out, or if a partial chunk lacks part of what is asked for. In a
 * whole chunk, what is absent gets a name that says so. `type` is that of the constant. */
struct profile_stack *resolve_stack(struct resolver *resolver, const struct jfr_class *type,
                                    uint64_t key);
struct profile_thread *resolve_thread(struct resolver *resolver, const struct jfr_class *type,
                                      uint64_t key);

void resolver_clear(struct resolver *resolver);

#endif
