#include "report/html_stacks.h"

#include <stdlib.h>

#include "report/order.h"
#include "report/ranking.h"

enum { MOST_SLICES = 250, STACKS_FETCHED_AHEAD = 8 };

struct writer {
    const struct profile *profile;
    struct html_sizes *sizes;
    FILE *out;
    const struct profile_run **runs; /* those of one stack are together */
    size_t *first_runs;              /* by stack, and one more */
    uint64_t *slices;                /* the samples of the cells that are not written yet */
    size_t first_slice, last_slice;  /* that may have any */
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

static void group_runs(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    size_t *first = writer->first_runs;
    for (size_t i = 0; i < profile->run_count; i++)
        first[profile->runs[i].stack->index]++;
    for (size_t i = 0, count = profile_stack_count(profile); i < count; i++)
        first[i + 1] += first[i];
    for (size_t i = 0; i < profile->run_count; i++)
        writer->runs[--first[profile->runs[i].stack->index]] = &profile->runs[i];
}

static uint64_t who(const struct profile_run *run)
{
    return run->thread->index * PROFILE_STATE_COUNT + run->state;
}

static int by_who(const void *left, const void *right)
{
    uint64_t a = who(*(const struct profile_run *const *)left);
    uint64_t b = who(*(const struct profile_run *const *)right);
    return (a > b) - (a < b);
}

static void spread(struct writer *writer, const struct profile_run *run)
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

static void put_runs(struct writer *writer, const struct profile_stack *stack)
{
    const struct profile_run **run = writer->runs + writer->first_runs[stack->index];
    const struct profile_run **end = writer->runs + writer->first_runs[stack->index + 1];
    qsort(run, (size_t)(end - run), sizeof(const struct profile_run *), by_who);
    while (run < end) {
        uint64_t whose = who(*run);
        writer->first_slice = MOST_SLICES;
        writer->last_slice = 0;
        for (; run < end && who(*run) == whose; run++)
            spread(writer, *run);
        for (size_t slice = writer->first_slice; slice <= writer->last_slice; slice++) {
            put_cell(writer, writer->slices[slice], whose, slice);
            writer->slices[slice] = 0;
        }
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
    if (writer->profile->run_count)
        put_runs(writer, stack);
    else
        for (size_t state = 0; state < PROFILE_STATE_COUNT; state++)
            put_cell(writer, profile_samples_in(writer->profile, stack, state), state, 0);
    put(0, out);
}

/* A stack that a filter left with no samples is passed over. */
static void put_stacks(struct writer *writer, const struct ordered_stack *order)
{
    size_t count = profile_stack_count(writer->profile);
    uint32_t shared = 0;
    for (size_t i = 0; i < count; i++) {
        const struct profile_stack *stack = order[i].stack;
        if (i + STACKS_FETCHED_AHEAD < count)
            __builtin_prefetch(order[i + STACKS_FETCHED_AHEAD].stack);
        shared = order[i].shared < shared ? order[i].shared : shared;
        if (!stack->samples)
            continue;
        put_stack(writer, stack, shared);
        writer->sizes->stacks++;
        shared = UINT32_MAX;
    }
}

bool html_write_stacks(const struct profile *profile, struct html_sizes *sizes, FILE *out)
{
    *sizes = (struct html_sizes){0};
    if (profile->run_count)
        choose_slices(profile, sizes);
    struct ordered_stack *order = order_stacks(profile, SAME_DETAILS);
    struct writer writer = {
        .profile = profile,
        .sizes = sizes,
        .out = out,
        .runs = calloc(profile->run_count + 1, sizeof(const struct profile_run *)),
        .first_runs = calloc(profile_stack_count(profile) + 1, sizeof *writer.first_runs),
        .slices = calloc(MOST_SLICES, sizeof *writer.slices)};
    bool has_memory = order && writer.runs && writer.first_runs && writer.slices;
    if (has_memory) {
        group_runs(&writer);
        put_stacks(&writer, order);
    }
    free(writer.slices);
    free(writer.first_runs);
    free(writer.runs);
    free(order);
    return has_memory;
}
