/* Turns one chunk's frames and threads into those of one profile, each when it is first asked for.
 */
#ifndef SUREFOOT_REPORT_RESOLVE_H
#define SUREFOOT_REPORT_RESOLVE_H

#include "jfr/reader.h"
#include "report/selection.h"

/* What has been found so far for each constant of a type, and for one that is absent. */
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
    struct locator *locator; /* may be NULL */
    bool is_out_of_memory;

    /* private */
    struct memo methods, kernel_functions, threads, classes;
    struct memo libraries, kinds;
    struct frame_fields fields;
};

/* These return NULL if memory ran out, or if a partial chunk lacks part of what is asked for. In a
 * whole chunk, what is absent gets a name that says so. */
const struct profile_frame *resolve_frame(struct resolver *resolver, struct jfr_cursor *items,
                                          const struct jfr_class *type);
struct profile_thread *resolve_thread(struct resolver *resolver, const struct jfr_class *type,
                                      uint64_t key);
/* `type` is that of classes, or of objects that have one as their `type`. */
const struct profile_frame *resolve_class(struct resolver *resolver, const struct jfr_class *type,
                                          uint64_t key);

void resolver_clear(struct resolver *resolver);

#endif
