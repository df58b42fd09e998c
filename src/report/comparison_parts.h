/* The steps of comparison_make(). One that returns false ran out of memory. */
#ifndef SUREFOOT_REPORT_COMPARISON_PARTS_H
#define SUREFOOT_REPORT_COMPARISON_PARTS_H

#include "report/comparison.h"

/* One profile. A row is an index into the comparison's methods, until those are ranked. */
struct side {
    const struct profile *profile;
    size_t *self_rows;  /* by stack */
    size_t *frame_rows; /* by frame */
    double *clumping;   /* by row: the variance of its samples, over that of independent ones */
};

bool comparison_measure_clumping(struct side *side, size_t rows);
bool comparison_judge(struct comparison *comparison, const struct side sides[SIDE_COUNT]);
bool comparison_find_lone_paths(struct comparison *comparison);

static inline int compare_amounts(double a, double b)
{
    return (a > b) - (a < b);
}

#endif
