/* The sampled objects that have not been collected. Their stacks are in one generation, and are
 * carried over to the next. It is for the session alone, and all zeros is an empty set. */
#ifndef SUREFOOT_AGENT_LIVE_SET_H
#define SUREFOOT_AGENT_LIVE_SET_H

#include "agent/recording.h"
#include "agent/specimen.h"

struct live_set {
    struct recorded_sample *samples;
    size_t count, capacity;
    uint64_t alive_bytes; /* at the last pruning */
    /* Of large objects: when the newest that has been collected was allocated, and where any was.
     */
    uint64_t newest_dead_ns;
    bool has_died_at[1024];
};

/* The set now owns the sample's specimen. */
void live_set_add(struct live_set *set, const struct recorded_sample *sample);

enum fate live_set_fate(const struct live_set *set, const struct recorded_sample *sample,
                        const struct generation *generation);

/* Drops what has been collected. If the rest would crowd a generation, it keeps a random part, with
 * weights that stand for all. */
void live_set_prune(struct live_set *set, const struct generation *generation);

/* A sample that does not fit is left with no stack. */
void live_set_carry(struct live_set *set, const struct generation *from, struct generation *to);

void live_set_clear(struct live_set *set);

#endif
