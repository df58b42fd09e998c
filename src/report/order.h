/* A profile's stacks in the order of their frames' names, which is that of a call tree. */
#ifndef SUREFOOT_REPORT_ORDER_H
#define SUREFOOT_REPORT_ORDER_H

#include "report/profile.h"

struct ordered_stack {
    const struct profile_stack *stack;
    uint32_t shared; /* how many outer frames it has in common with the stack before */
    uint32_t key;    /* private: of the frame after those */
};

/* Frames are alike if their methods are, and with `by_line` their lines too. Returns an array to
 * free(), which ends with a NULL stack, or NULL if memory ran out. */
struct ordered_stack *order_stacks(const struct profile *profile, bool by_line);

#endif
