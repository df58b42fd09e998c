/* A method's self samples have it as their innermost frame. Its total samples have it anywhere,
 * and count once however often it recurs. Every share is of all samples, incomplete ones too. */
#include "report/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SUMMARY_METHODS = 15 };

struct row {
    const struct profile_frame *frame;
    uint64_t self, total;
    const struct profile_stack *last_counted;
};

static void count_stack(struct row *rows, const struct profile_stack *stack)
{
    for (size_t i = 0; i < stack->depth; i++) {
        struct row *row = &rows[stack->frames[i]->index];
        row->frame = stack->frames[i];
        if (row->last_counted != stack)
            row->total += stack->samples;
        row->last_counted = stack;
    }
    rows[stack->frames[stack->depth - 1]->index].self += stack->samples;
}

static int hottest_first(const void *left, const void *right)
{
    const struct row *a = left;
    const struct row *b = right;
    if (a->self != b->self)
        return a->self > b->self ? -1 : 1;
    if (a->total != b->total)
        return a->total > b->total ? -1 : 1;
    return a->total ? strcmp(a->frame->name, b->frame->name) : 0;
}

/* A row for each frame, hottest first. The first row with a total of 0 ends them. */
static struct row *rank_frames(const struct profile *profile)
{
    const struct profile_stack **stacks = profile_sorted_stacks(profile);
    size_t count = profile_frame_count(profile);
    struct row *rows = stacks ? calloc(count + 1, sizeof *rows) : NULL;
    if (rows) {
        for (const struct profile_stack **stack = stacks; *stack; stack++)
            count_stack(rows, *stack);
        qsort(rows, count, sizeof *rows, hottest_first);
    }
    free(stacks);
    return rows;
}

static double share(const struct profile *profile, uint64_t samples)
{
    return profile->samples ? 100.0 * (double)samples / (double)profile->samples : 0;
}

static void write_samples(const struct profile *profile, FILE *out)
{
    const struct profile_facts *facts = &profile->facts;
    fprintf(out, "Samples:    %" PRIu64 " of %g ms, covering %.2f s of the %.2f s of CPU time",
            profile->samples, (double)facts->interval_ns / 1e6,
            (double)profile->samples * (double)facts->interval_ns / 1e9,
            (double)facts->cpu_ns / 1e9);
    if (facts->jvms > 1)
        fprintf(out, " of %" PRIu64 " JVMs", facts->jvms);
    fputc('\n', out);
}

static void write_threads(const struct profile_facts *facts, FILE *out)
{
    fputs("Threads:    ", out);
    if (facts->perf_threads)
        fprintf(out, "%" PRIu64 " by perf cpu-clock%s", facts->perf_threads,
                facts->timer_threads ? ", " : "");
    if (facts->timer_threads || !facts->perf_threads)
        fprintf(out, "%" PRIu64 " by CPU timers", facts->timer_threads);
    if (facts->timer_threads && facts->interval_ns < facts->tick_ns)
        fprintf(out, ", which fire at most every %g ms: a walk stands for about %g samples",
                (double)facts->tick_ns / 1e6, (double)facts->tick_ns / (double)facts->interval_ns);
    fputc('\n', out);
    if (facts->unsampled_threads)
        fprintf(out,
                "            %" PRIu64
                " not sampled: the kernel refused a timer; raise ulimit -i\n",
                facts->unsampled_threads);
}

static void write_walks(const struct profile_facts *facts, FILE *out)
{
    if (facts->walks)
        fprintf(out, "Walks:      %" PRIu64 ", mean walk time %.2f us\n", facts->walks,
                (double)facts->walk_ns / (double)facts->walks / 1e3);
}

static void write_incomplete(const struct profile *profile, const struct row *rows, FILE *out)
{
    fprintf(out, "Incomplete: %.2f%% of the samples\n",
            share(profile, profile->incomplete_samples));
    for (; rows->total; rows++)
        if (rows->frame->marks_incomplete)
            fprintf(out, "            %.2f%% %s\n", share(profile, rows->total), rows->frame->name);
    if (profile->facts.samples_over_memory_limit)
        fprintf(out, "Dropped:    the stacks of %" PRIu64 " samples did not fit; raise memlimit\n",
                profile->facts.samples_over_memory_limit);
}

static void write_methods(const struct profile *profile, const struct row *rows, bool is_summary,
                          FILE *out)
{
    size_t most = is_summary ? SUMMARY_METHODS : SIZE_MAX;
    fputs("\n   self   total  samples  method\n", out);
    for (; (is_summary ? rows->self : rows->total) && most > 0; rows++) {
        if (rows->frame->marks_incomplete)
            continue;
        fprintf(out, "%6.1f%% %6.1f%% %8" PRIu64 "  %s\n", share(profile, rows->self),
                share(profile, rows->total), rows->self, rows->frame->name);
        most--;
    }
}

static bool write_report(const struct profile *profile, bool is_summary, FILE *out)
{
    struct row *rows = rank_frames(profile);
    if (!rows)
        return false;
    write_samples(profile, out);
    write_threads(&profile->facts, out);
    write_walks(&profile->facts, out);
    write_incomplete(profile, rows, out);
    if (profile->samples)
        write_methods(profile, rows, is_summary, out);
    else
        fputs("\nNo samples: run the program for longer, or shorten the interval.\n", out);
    free(rows);
    return true;
}

bool text_write(const struct profile *profile, FILE *out)
{
    return write_report(profile, false, out);
}

bool text_write_summary(const struct profile *profile, FILE *out)
{
    return write_report(profile, true, out);
}
