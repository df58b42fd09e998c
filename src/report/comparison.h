/* Two profiles of one event, method by method. */
#ifndef SUREFOOT_REPORT_COMPARISON_H
#define SUREFOOT_REPORT_COMPARISON_H

#include "report/profile.h"

enum { BEFORE, AFTER, SIDE_COUNT };

/* Amounts are in the comparison's unit. */
struct change {
    const char *name;
    double self[SIDE_COUNT], total[SIDE_COUNT];
    double noise; /* by how much `self` may differ by chance */
    bool is_real;
};

struct comparison {
    const struct profile *profiles[SIDE_COUNT];
    const char *files[SIDE_COUNT];     /* printable */
    double sample_amounts[SIDE_COUNT]; /* what one sample adds to an amount */
    enum { IN_SECONDS, IN_SECONDS_PER_OPERATION, IN_SAMPLES, IN_SAMPLES_PER_OPERATION } unit;
    struct change whole;
    struct change *methods; /* ranked */
    size_t method_count;
};

#endif
