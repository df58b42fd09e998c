#include "agent/unmounted.h"

#include <stdlib.h>

#include "agent/observer.h"
#include "common/clocks.h"

enum { FIRST_THREADS = 16, MOST_THREADS = 1024, BUDGET_NS = 200000 };

/* With a pattern for their names, most threads cost only a look at that. */
enum { FIRST_NAMES = 256 };

static bool note_thread(surefoot_round *round, const surefoot_unmounted *thread,
                        const surefoot_stack *stack)
{
    struct unmounted_sampler *sampler = round->client;
    struct recorded_sample sample =
        recorder_adopt_unmounted(sampler->recorder, sampler->generation, thread, stack);
    sample.amount = thread->weight < UINT32_MAX ? thread->weight : UINT32_MAX;
    sampler->met[sampler->count++] = sample;
    return sampler->count < MOST_IN_ROUND;
}

static bool is_wanted(surefoot_round *round, const char *name)
{
    const struct unmounted_sampler *sampler = round->client;
    return options_want_thread(sampler->options, name);
}

struct unmounted_sampler *unmounted_create(struct recorder *recorder, const struct options *options)
{
    struct unmounted_sampler *sampler =
        calloc(1, sizeof *sampler + recorder->depth * sizeof *sampler->frames);
    if (!sampler)
        return NULL;
    sampler->recorder = recorder;
    sampler->options = options;
    sampler->intervals = 1;
    sampler->round = (surefoot_round){.budget = options->thread ? FIRST_NAMES : FIRST_THREADS,
                                      .wants = is_wanted,
                                      .visit = note_thread,
                                      .client = sampler};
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
    uint32_t threads = round->budget;
    if (mean < BUDGET_NS / 3 && round->sweep > 1 && threads < MOST_THREADS)
        threads *= 2;
    for (; mean > BUDGET_NS && threads > 1; mean /= 2)
        threads /= 2;
    if (threads != round->budget)
        round->turn = random_part_of(UINT32_MAX);
    round->budget = threads;
    uint64_t for_budget = mean / BUDGET_NS;
    uint64_t for_arrears = (sampler->tick - sampler->last_tick) / ROUNDS_IN_MEAN;
    sampler->intervals = 1 + (for_budget > for_arrears ? for_budget : for_arrears);
    sampler->cost_ns = sampler->rounds = 0;
}

/* A round that was cut short misses threads that its weights do not stand for, so it is made again
 * with less. If the least is cut too, nobody knows how many are missing, and a mark says that. */
static bool walk_round(struct unmounted_sampler *sampler)
{
    surefoot_stack stack = {.frames = sampler->frames, .capacity = sampler->recorder->depth};
    for (surefoot_round *round = &sampler->round;; round->budget /= 2) {
        sampler->count = 0;
        surefoot_end end = surefoot_walk_unmounted(&stack, round);
        if (end != SUREFOOT_END_FILTERED && end != SUREFOOT_END_DEPTH)
            return end != SUREFOOT_END_MOVED;
        if (round->budget == 1) {
            sampler->recorder->recording.lost[LOST_IN_SCOPES][JFR_WALL] += sampler->intervals;
            return true;
        }
    }
}

static bool take_round(struct unmounted_sampler *sampler)
{
    enum { MOST_FIRST_TRIES = 4 }; /* turn 0 may never fit between two pauses of the collector */
    if (sampler->round.turn == 0 && sampler->first_tries++ >= MOST_FIRST_TRIES)
        sampler->round.turn++;
    uint64_t intervals = sampler->intervals;
    uint64_t start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    if (!walk_round(sampler))
        return false;
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    for (struct recorded_sample *at = sampler->met; at < sampler->met + sampler->count; at++) {
        at->time_ns = now;
        at->event = JFR_WALL;
        at->amount = at->amount * intervals < INT32_MAX ? at->amount * intervals : INT32_MAX;
        recording_add(&sampler->recorder->recording, sampler->generation, at);
    }
    sampler->last_tick += intervals;
    if (sampler->round.turn++ > 0)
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
