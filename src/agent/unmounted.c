#include "agent/unmounted.h"

#include <stdlib.h>

#include "common/clocks.h"

enum { FIRST_BUCKETS = 32, MOST_BUCKETS = 1024, BUDGET_NS = 200000 };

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
    sampler->intervals = 1;
    sampler->round =
        (surefoot_round){.buckets = FIRST_BUCKETS, .visit = note_thread, .client = sampler};
    return sampler;
}

/* A size that followed the cost closely would depend on which threads come next, and so favour
 * some. It changes seldom, and then goes on from a random place. */
static void keep_to_budget(struct unmounted_sampler *sampler, uint64_t cost_ns)
{
    enum { ROUNDS_IN_MEAN = 32 };
    surefoot_round *round = &sampler->round;
    sampler->cost_ns += cost_ns;
    if (++sampler->rounds < ROUNDS_IN_MEAN)
        return;
    uint64_t mean = sampler->cost_ns / ROUNDS_IN_MEAN;
    uint32_t buckets = round->buckets;
    if (mean < BUDGET_NS / 3 && round->sweep > 1 && buckets < MOST_BUCKETS)
        buckets *= 2;
    for (; mean > BUDGET_NS && buckets > 1; mean /= 2)
        buckets /= 2;
    if (buckets != round->buckets)
        round->turn = random_part_of(UINT32_MAX);
    round->buckets = buckets;
    uint64_t for_budget = mean / BUDGET_NS;
    uint64_t for_arrears = (sampler->tick - sampler->last_tick) / ROUNDS_IN_MEAN;
    sampler->intervals = 1 + (for_budget > for_arrears ? for_budget : for_arrears);
    sampler->cost_ns = sampler->rounds = 0;
}

static bool take_round(struct unmounted_sampler *sampler)
{
    uint64_t intervals = sampler->intervals;
    surefoot_stack stack = {.frames = sampler->frames, .capacity = sampler->recorder->depth};
    uint64_t start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    sampler->count = 0;
    if (surefoot_walk_unmounted(&stack, &sampler->round) == SUREFOOT_END_MOVED)
        return false;
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    for (struct recorded_sample *at = sampler->met; at < sampler->met + sampler->count; at++) {
        at->time_ns = now;
        at->event = JFR_WALL;
        at->count = at->count * intervals < INT32_MAX ? at->count * (uint32_t)intervals : INT32_MAX;
        recording_add(&sampler->recorder->recording, sampler->generation, at);
    }
    sampler->last_tick += intervals;
    sampler->round.turn++;
    keep_to_budget(sampler, clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns);
    return true;
}

/* Ticks come late, and the collector cuts rounds short. Those are made up for, since a part that
 * counted for its neighbours would spoil the even sweep. */
void unmounted_sample(struct unmounted_sampler *sampler, struct wall_tick tick)
{
    enum { MOST_ROUNDS_IN_TICK = 8 };
    sampler->tick = tick.number;
    sampler->generation = recording_enter(&sampler->recorder->recording);
    for (int i = 0; i < MOST_ROUNDS_IN_TICK; i++)
        if (sampler->last_tick + sampler->intervals > tick.number || !take_round(sampler))
            break;
    recording_leave(&sampler->recorder->recording, sampler->generation);
}
