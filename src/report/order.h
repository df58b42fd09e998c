/* A profile's stacks in the order of their frames' names, which is that of a call tree. */
#ifndef SUREFOOT_REPORT_ORDER_H
#define SUREFOOT_REPORT_ORDER_H

#include "report/profile.h"

struct ordered_stack {
    const struct profile_stack *stack;
    uint32_t shared; /* how many outer frames it has in common with the stack before */
    uint32_t key;    /* private: of the frame after those */
};

/* What two frames must have in common to be alike. Each includes those before it. */
enum likeness { SAME_METHOD, SAME_LINE, SAME_DETAILS };

/* Returns an array to free(), which ends with a NULL stack, or NULL if memory ran out. */
struct ordered_stack *order_stacks(const struct profile *profile, enum likeness likeness);

#endif
