#include "agent/live_set.h"

#include "agent/carry.h"
#include "agent/contents.h"
#include "common/clocks.h"
#include "common/room.h"

void live_set_add(struct live_set *set, const struct recorded_sample *sample)
{
    if (make_room(&set->samples, &set->capacity, set->count + 1, sizeof *sample))
        set->samples[set->count++] = *sample;
    else
        specimen_discard(sample->specimen);
}

enum { LEAST_LARGE_OBJECT = 512 << 10 }; /* half of G1's smallest region */

/* Stands for the innermost frame's method and bytecode, whatever its tier. */
static size_t site_of(const struct live_set *set, const struct recorded_sample *sample,
                      const struct generation *generation)
{
    if (!sample->stack || stack_in(generation, sample->stack).count == 0)
        return 0;
    const surefoot_frame *top =
        frame_in(generation, *stack_in(generation, sample->stack).frames).frame;
    return part_drawn_from(top->address + top->bci, sizeof set->has_died_at);
}

/* A large object is born among the old ones, so the collection that took its witness may have
 * passed it by. If its site is known to make garbage, a later large object must have gone too. */
enum fate live_set_fate(const struct live_set *set, const struct recorded_sample *sample,
                        const struct generation *generation)
{
    enum fate fate = specimen_fate(sample->specimen);
    bool is_doubtful = fate == FATE_ALIVE && sample->specimen->size >= LEAST_LARGE_OBJECT &&
                       sample->time_ns > set->newest_dead_ns &&
                       set->has_died_at[site_of(set, sample, generation)];
    return is_doubtful ? FATE_UNTESTED : fate;
}

static bool has_died(struct live_set *set, const struct recorded_sample *sample,
                     const struct generation *generation)
{
    if (specimen_fate(sample->specimen) != FATE_COLLECTED)
        return false;
    if (sample->specimen->size >= LEAST_LARGE_OBJECT) {
        set->has_died_at[site_of(set, sample, generation)] = true;
        set->newest_dead_ns =
            sample->time_ns > set->newest_dead_ns ? sample->time_ns : set->newest_dead_ns;
    }
    return true;
}

/* What a sample may take of a generation, if it shares no stack or thread with another. */
static size_t cost_of(const struct recorded_sample *sample, const struct generation *generation)
{
    enum { BESIDE_FRAMES = 128 };
    size_t depth = sample->stack ? stack_in(generation, sample->stack).count : 0;
    return BESIDE_FRAMES + depth * sizeof(entry_id);
}

struct remainder {
    size_t cost;
    uint64_t least_weight;
};

/* A sample that weighs less than `weight` stays by that much less of a chance, and then has it. */
static struct remainder sift(struct live_set *set, const struct generation *generation,
                             uint64_t weight)
{
    struct remainder left = {.least_weight = UINT64_MAX};
    size_t kept = 0;
    set->alive_bytes = 0;
    for (size_t i = 0; i < set->count; i++) {
        struct recorded_sample sample = set->samples[i];
        if (has_died(set, &sample, generation) ||
            (sample.amount < weight && random_part_of(weight) >= sample.amount)) {
            specimen_discard(sample.specimen);
            continue;
        }
        sample.amount = sample.amount < weight ? weight : sample.amount;
        left.cost += cost_of(&sample, generation);
        left.least_weight = sample.amount < left.least_weight ? sample.amount : left.least_weight;
        set->alive_bytes +=
            live_set_fate(set, &sample, generation) == FATE_ALIVE ? sample.amount : 0;
        set->samples[kept++] = sample;
    }
    set->count = kept;
    return left;
}

void live_set_prune(struct live_set *set, const struct generation *generation)
{
    enum { SHARE_OF_ARENA = 4 };
    struct remainder left = sift(set, generation, 0);
    while (left.cost > generation->arena.size / SHARE_OF_ARENA && set->count > 1)
        left = sift(set, generation, left.least_weight + left.least_weight / 2);
}

void live_set_carry(struct live_set *set, const struct generation *from, struct generation *to)
{
    for (size_t i = 0; i < set->count; i++)
        carry_sample(&set->samples[i], from, to);
}

void live_set_clear(struct live_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        specimen_discard(set->samples[i].specimen);
    free(set->samples);
    *set = (struct live_set){0};
}
