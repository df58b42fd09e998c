/* A profile's stacks in the order of a call tree, whose siblings are sorted by name. */
#ifndef SUREFOOT_REPORT_ORDER_H
#define SUREFOOT_REPORT_ORDER_H

#include "report/profile.h"

struct ordered_stack {
    const struct profile_stack *stack;
    uint32_t shared; /* how many outer frames it has in common with the stack before */
};

/* What two frames must have in common to be alike. Each includes those before it. With the last,
 * siblings come in no order. */
enum likeness { SAME_METHOD, SAME_LINE, SAME_DETAILS };

/* Returns an array to free(), which ends with a NULL stack, or NULL if memory ran out. */
struct ordered_stack *order_stacks(const struct profile *profile, enum likeness likeness);

#endif
