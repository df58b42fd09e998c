/* A profile's stacks in the order of a call tree. */
#ifndef SUREFOOT_REPORT_ORDER_H
#define SUREFOOT_REPORT_ORDER_H

#include "report/profile.h"

struct ordered_stack {
    const struct profile_stack *stack;
    uint32_t shared; /* how many outer frames it has in common with the stack before */
};

/* Both return an array to free(), which ends with a NULL stack, or NULL if memory ran out. */

/* Siblings come in no order, and only equal frames are shared. This one is much faster. */
struct ordered_stack *order_by_frame(const struct profile *profile);

/* Siblings are sorted, and frames that are alike count as shared. */
enum likeness { SAME_METHOD, SAME_LINE };
struct ordered_stack *order_by_name(const struct profile *profile, enum likeness likeness);

/* The stacks of an order lie all over memory. A loop over them calls this in each turn. */
void order_fetch_ahead(const struct profile *profile, const struct ordered_stack *order, size_t at);

#endif
