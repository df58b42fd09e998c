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
    double net;          /* the change in `self`, less interrupts and the machine's drift */
    bool has_moved;      /* beyond the noise, but its callers or callees changed the other way */
    const char *verdict; /* a word, or NULL within the noise */
    bool is_java;
    double in_interrupts[SIDE_COUNT]; /* the part of `self` that is the machine's doing */
    double variance;                  /* of `net`, from sampling alone */
};

/* The stacks that share their first `depth` frames, which no stack of the other side begins with.
 */
struct lone_path {
    const struct profile_stack *stack;
    size_t depth;
    uint64_t samples;
};

struct comparison {
    const struct profile *profiles[SIDE_COUNT];
    const char *files[SIDE_COUNT];     /* printable */
    double sample_amounts[SIDE_COUNT]; /* what one sample adds to an amount */
    enum event_unit unit;              /* for each operation, if those were counted */
    struct change whole;
    struct change *methods; /* ranked */
    size_t method_count;

    double operations[SIDE_COUNT]; /* 0 if they were not counted */
    double most_drift;             /* 0.1 if either machine may have taken 10% longer */
    double common_factor;          /* after / before, of the typical method */
    double drift;                  /* as much of that as `most_drift` explains */
    double real_change; /* whole.net if that is real, or else the sum over the real methods */
    struct lone_path *paths[SIDE_COUNT]; /* largest first */
    size_t path_counts[SIDE_COUNT];
};

/* Fills in all but `profiles`, `files`, `operations` and `most_drift`. The profiles need samples,
 * and no details. Runs make the noise truer. False if memory ran out. */
bool comparison_make(struct comparison *comparison);

/* Frees what comparison_make() made, even if that failed. */
void comparison_clear(struct comparison *comparison);

/* How many of a profile's `samples` the mean real one counts for. */
static inline double mean_weight(const struct profile *profile)
{
    return event_is_weighed(profile->event) ? (double)profile->samples / (double)profile->draws : 1;
}

#endif
