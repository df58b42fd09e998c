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

/* `fates` has an item for each constant of `type`, and a last one for "absent". Settles those that
 * are STACK_WANTED. False if memory ran out. */
bool resolve_stacks(struct resolver *resolver, const struct jfr_class *type, uint32_t *fates);

#endif
