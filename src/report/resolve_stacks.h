/* Turns one chunk's stacks into those of a profile. */
#ifndef SUREFOOT_REPORT_RESOLVE_STACKS_H
#define SUREFOOT_REPORT_RESOLVE_STACKS_H

#include "report/resolve.h"

enum { MOST_FRAMES = 1 << 20 }; /* of a stack; the outer ones beyond that are cut off */

/* What has become of a constant. */
enum {
    STACK_UNWANTED,
    STACK_WANTED,
    STACK_LACKING,  /* a partial chunk lacks part of it */
    STACK_LEFT_OUT, /* the selection does not take it */
    STACK_FOUND,    /* plus its index in the profile */
};

/* A stack of the recording, and the class that goes on top of it. */
struct topped_stack {
    uint32_t number; /* of the constant */
    const struct profile_frame *class;
    double objects;
};

/* Settles those of the `count` fates that are STACK_WANTED. Each is that of an item of `topped`,
 * or if that is NULL then of the constant of `type` with its number. False if memory ran out. */
bool resolve_stacks(struct resolver *resolver, const struct jfr_class *type,
                    const struct topped_stack *topped, uint32_t *fates, size_t count);

#endif
