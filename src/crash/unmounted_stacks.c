#include "crash/unmounted_stacks.h"

#include <stdlib.h>

#include "agent/observer.h"
#include "common/clocks.h"
#include "common/room.h"

enum { BUCKETS = 1024, PAUSE_NS = NS_PER_MS, STUCK_SECONDS = 1, LIMIT_SECONDS = 6 };

struct gathering {
    struct snapshot *snapshot;
    size_t room;
    bool is_cut;
};

static bool note_thread(surefoot_round *round, const surefoot_unmounted *thread,
                        const surefoot_stack *stack)
{
    struct gathering *all = round->client;
    struct snapshot *snapshot = all->snapshot;
    if (!make_room(&snapshot->samples, &all->room, snapshot->count + 1, sizeof *snapshot->samples))
        return false;
    struct recorded_sample sample =
        recorder_adopt_unmounted(&snapshot->recorder, snapshot->generation, thread, stack);
    snapshot->samples[snapshot->count++] = sample;
    return sample.thread && sample.stack;
}

/* Returns as surefoot_walk_unmounted(), and keeps nothing of a round that was ended. One that left
 * some threads out would do so again, so that is only noted. */
static surefoot_end take_round(surefoot_round *round, surefoot_stack *stack)
{
    struct gathering *all = round->client;
    struct snapshot *snapshot = all->snapshot;
    size_t count = snapshot->count;
    uint64_t limit = clock_ns(CLOCK_MONOTONIC) + (uint64_t)STUCK_SECONDS * NS_PER_SECOND;
    for (;;) {
        surefoot_end end = surefoot_walk_unmounted(stack, round);
        if (end == SUREFOOT_END_DEPTH) {
            all->is_cut = true;
            return SUREFOOT_END_ROOT;
        }
        if (end != SUREFOOT_END_ROOT)
            snapshot->count = count;
        if (end != SUREFOOT_END_MOVED || clock_ns(CLOCK_MONOTONIC) > limit)
            return end;
        sleep_ns(PAUSE_NS);
    }
}

const char *snapshot_add_unmounted(struct snapshot *snapshot)
{
    struct gathering all = {.snapshot = snapshot, .room = snapshot->count};
    surefoot_round round = {
        .budget = BUCKETS, .is_once = true, .visit = note_thread, .client = &all};
    uint32_t depth = snapshot->recorder.depth;
    surefoot_stack stack = {.frames = calloc(depth, sizeof *stack.frames), .capacity = depth};
    surefoot_end end = stack.frames ? SUREFOOT_END_ROOT : SUREFOOT_END_FILTERED;
    uint64_t limit = clock_ns(CLOCK_MONOTONIC) + (uint64_t)LIMIT_SECONDS * NS_PER_SECOND;
    uint64_t turns = 1;
    for (; round.turn < turns && end == SUREFOOT_END_ROOT && clock_ns(CLOCK_MONOTONIC) < limit;
         round.turn++) {
        end = take_round(&round, &stack);
        turns = round.sweep > turns ? round.sweep : turns;
    }
    free(stack.frames);
    if (end == SUREFOOT_END_MOVED)
        return "the collector holds the heap";
    if (end == SUREFOOT_END_FILTERED)
        return "there is no memory for more";
    if (all.is_cut)
        return "their scopes are too deep or too large";
    return round.turn < turns ? "there is no time for more" : NULL;
}
