#include "agent/unmounted.h"

#include <stdlib.h>

#include "common/clocks.h"

enum { FEWEST_BUCKETS = 4, FIRST_BUCKETS = 32, MOST_BUCKETS = 1024, BUDGET_NS = 250000 };

static bool note_thread(surefoot_round *round, const surefoot_unmounted *thread,
                        const surefoot_stack *stack)
{
    struct unmounted_sampler *sampler = round->client;
    struct recorded_sample sample =
        recorder_adopt_unmounted(sampler->recorder, sampler->generation, thread, stack);
    sample.count = thread->weight < UINT32_MAX ? (uint32_t)thread->weight : UINT32_MAX;
    sampler->met[sampler->count++] = sample;
    return sampler->count < MOST_IN_ROUND;
}

struct unmounted_sampler *unmounted_create(struct recorder *recorder)
{
    struct unmounted_sampler *sampler =
        calloc(1, sizeof *sampler + recorder->depth * sizeof *sampler->frames);
    if (!sampler)
        return NULL;
    sampler->recorder = recorder;
    sampler->round =
        (surefoot_round){.buckets = FIRST_BUCKETS, .visit = note_thread, .client = sampler};
    return sampler;
}

/* The size follows the mean of many rounds, so that it does not depend on which threads come next.
 * The place in the tables is kept. */
static void keep_to_budget(struct unmounted_sampler *sampler, uint64_t cost_ns)
{
    enum { ROUNDS_IN_MEAN = 16 };
    surefoot_round *round = &sampler->round;
    uint64_t mean = (sampler->mean_cost_ns * (ROUNDS_IN_MEAN - 1) + cost_ns) / ROUNDS_IN_MEAN;
    bool may_grow = round->sweep > 1 && round->buckets < MOST_BUCKETS && round->turn % 2 == 0;
    if (mean > BUDGET_NS && round->buckets > FEWEST_BUCKETS) {
        round->buckets /= 2;
        round->turn *= 2;
        mean /= 2;
    } else if (mean < BUDGET_NS / 3 && may_grow) {
        round->buckets *= 2;
        round->turn /= 2;
        mean *= 2;
    }
    sampler->mean_cost_ns = mean;
}

static void add_round(struct unmounted_sampler *sampler, struct wall_tick tick)
{
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    for (struct recorded_sample *at = sampler->met; at < sampler->met + sampler->count; at++) {
        uint64_t count = at->count * (tick.number - sampler->last_tick);
        at->time_ns = now;
        at->event = JFR_WALL;
        at->count = count < INT32_MAX ? (uint32_t)count : INT32_MAX;
        recording_add(&sampler->recorder->recording, sampler->generation, at);
    }
    sampler->last_tick = tick.number;
    sampler->round.turn++;
}

/* A round that the collector cuts short is left to the next tick, which then counts for both. */
void unmounted_sample(struct unmounted_sampler *sampler, struct wall_tick tick)
{
    struct recording *recording = &sampler->recorder->recording;
    surefoot_stack stack = {.frames = sampler->frames, .capacity = sampler->recorder->depth};
    uint64_t start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    sampler->generation = recording_enter(recording);
    sampler->count = 0;
    surefoot_end end = surefoot_walk_unmounted(&stack, &sampler->round);
    if (end == SUREFOOT_END_ROOT)
        add_round(sampler, tick);
    recording_leave(recording, sampler->generation);
    keep_to_budget(sampler, clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns);
}
