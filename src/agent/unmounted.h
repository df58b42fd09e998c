/* Wall samples of virtual threads that have no carrier. Those that have one get their carrier's.
 *
 * Each tick looks at a part of them, as large as a budget of time allows, and the next tick at the
 * next part. A thread that is met once in n ticks counts n times. */
#ifndef SUREFOOT_AGENT_UNMOUNTED_H
#define SUREFOOT_AGENT_UNMOUNTED_H

#include "agent/wall.h"

enum { MOST_IN_ROUND = 4096 };

struct unmounted_sampler {
    struct recorder *recorder;
    const struct options *options;
    struct generation *generation;
    surefoot_round round;
    uint64_t tick, last_tick; /* the present one, and the last that rounds have counted for */
    uint64_t intervals; /* that each round counts for: more than one if the least is too dear */
    uint64_t rounds, cost_ns; /* since the size was last judged */
    unsigned first_tries;     /* of turn 0, which takes longer than the others */
    size_t count;
    struct recorded_sample met[MOST_IN_ROUND];
    surefoot_frame frames[];
};

/* NULL if there is no memory. Give it to free(). */
struct unmounted_sampler *unmounted_create(struct recorder *recorder,
                                           const struct options *options);

void unmounted_sample(struct unmounted_sampler *sampler, struct wall_tick tick);

#endif
