#include "report/html_stacks.h"

#include <stdlib.h>

#include "report/order.h"
#include "report/ranking.h"

enum { MOST_SLICES = 250 };

struct writer {
    const struct profile *profile;
    struct html_sizes *sizes;
    FILE *out;
    struct run_groups groups;
    uint64_t *slices;               /* the samples of the cells that are not written yet */
    size_t first_slice, last_slice; /* that may have any */
};

static void put(uint64_t number, FILE *out)
{
    for (; number >= 32; number >>= 5)
        putc_unlocked('_' + (int)(number & 31), out);
    putc_unlocked('?' + (int)number, out);
}

/* A slice is 1, 2 or 5 times a power of ten, and no shorter than a sample. */
static void choose_slices(const struct profile *profile, struct html_sizes *sizes)
{
    uint64_t span_ns =
        profile->end_ns > profile->start_ns ? profile->end_ns - profile->start_ns : 1;
    uint64_t slice_ns = 1000000;
    for (unsigned step = 0; slice_ns <= (span_ns - 1) / MOST_SLICES ||
                            (slice_ns < profile->facts.interval_ns && slice_ns < span_ns / 4);
         step++)
        slice_ns = step % 3 == 1 ? slice_ns / 2 * 5 : slice_ns * 2;
    sizes->slice_ns = slice_ns;
    sizes->slices = (span_ns - 1) / slice_ns + 1;
}

static void spread(struct writer *writer, const struct run *run)
{
    uint64_t start_ns = writer->profile->start_ns, slice_ns = writer->sizes->slice_ns;
    uint64_t time_ns = run->time_ns > start_ns ? run->time_ns - start_ns : 0;
    uint64_t span_ns = (uint64_t)run->span_us * 1000;
    size_t last = writer->sizes->slices - 1;
    size_t slice = time_ns / slice_ns < last ? time_ns / slice_ns : last;
    if (slice < writer->first_slice)
        writer->first_slice = slice;
    uint64_t placed = 0;
    for (; slice < last && (slice + 1) * slice_ns - time_ns < span_ns; slice++) {
        unsigned __int128 elapsed_ns = (slice + 1) * slice_ns - time_ns;
        uint64_t due = (uint64_t)((elapsed_ns * run->count + span_ns - 1) / span_ns);
        writer->slices[slice] += due - placed;
        placed = due;
    }
    writer->slices[slice] += run->count - placed;
    if (slice > writer->last_slice)
        writer->last_slice = slice;
}

static void put_cell(struct writer *writer, uint64_t count, uint64_t whose, size_t slice)
{
    if (!count)
        return;
    put(count, writer->out);
    put(whose, writer->out);
    put(slice, writer->out);
    writer->sizes->cells++;
}

static void put_slices(struct writer *writer, const struct run *run)
{
    uint64_t whose = (uint64_t)run->thread * PROFILE_STATE_COUNT + run->state;
    for (size_t slice = writer->first_slice; slice <= writer->last_slice; slice++) {
        put_cell(writer, writer->slices[slice], whose, slice);
        writer->slices[slice] = 0;
    }
}

static void put_runs(struct writer *writer, const struct profile_stack *stack)
{
    const struct runs *runs = &writer->profile->runs;
    struct run_range range = runs_of(&writer->groups, profile_index_of(writer->profile, stack));
    for (struct run first; runs_begin_group(runs, &range, &first); put_slices(writer, &first)) {
        writer->first_slice = MOST_SLICES;
        writer->last_slice = 0;
        for (struct run run; runs_take_alike(runs, &range, &first, &run);)
            spread(writer, &run);
    }
}

static void put_stack(struct writer *writer, const struct profile_stack *stack, size_t shared)
{
    const struct profile_frame **frames = profile_frames_of(writer->profile, stack, shared);
    FILE *out = writer->out;
    put(shared, out);
    put(stack->depth - shared, out);
    for (size_t i = shared; i < stack->depth; i++)
        put(frames[i]->index, out);
    writer->sizes->nodes += stack->depth - shared;
    put(stack->depth - rank_self_place(writer->profile, frames, stack->depth), out);
    if (writer->profile->runs.count)
        put_runs(writer, stack);
    else
        for (size_t state = 0; state < PROFILE_STATE_COUNT; state++)
            put_cell(writer, profile_samples_in(writer->profile, stack, state), state, 0);
    put(0, out);
}

/* The way to a stack's runs has three steps, and each is taken a few stacks before the next. */
static void fetch_runs_ahead(const struct writer *writer, const struct ordered_stack *order,
                             size_t at)
{
    const struct profile *profile = writer->profile;
    if (at + 12 >= profile_stack_count(profile))
        return;
    __builtin_prefetch(&writer->groups.firsts[profile_index_of(profile, order[at + 12].stack)]);
    __builtin_prefetch(
        runs_of(&writer->groups, profile_index_of(profile, order[at + 8].stack)).next);
    struct run_range range =
        runs_of(&writer->groups, profile_index_of(profile, order[at + 4].stack));
    for (const uint32_t *run = range.next; run < range.end && run < range.next + 4; run++)
        __builtin_prefetch(&profile->runs.starts[*run]);
}

static void put_stacks(struct writer *writer, const struct ordered_stack *order)
{
    writer->sizes->stacks = profile_stack_count(writer->profile);
    for (size_t i = 0; i < writer->sizes->stacks; i++) {
        order_fetch_ahead(writer->profile, order, i);
        fetch_runs_ahead(writer, order, i);
        put_stack(writer, order[i].stack, order[i].shared);
    }
}

bool html_write_stacks(const struct profile *profile, struct html_sizes *sizes, FILE *out)
{
    *sizes = (struct html_sizes){0};
    if (profile->runs.count)
        choose_slices(profile, sizes);
    struct ordered_stack *order = order_by_frame(profile);
    uint64_t slices[MOST_SLICES] = {0};
    struct writer writer = {.profile = profile, .sizes = sizes, .out = out, .slices = slices};
    bool has_memory = order && runs_group(&profile->runs, profile_stack_count(profile),
                                          profile_thread_count(profile), &writer.groups);
    if (has_memory)
        put_stacks(&writer, order);
    run_groups_clear(&writer.groups);
    free(order);
    return has_memory;
}
