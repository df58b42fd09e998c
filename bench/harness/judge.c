/* Gives each sample a verdict, and sums them up. docs/development.md defines the words. */
#include "harness.h"
#include "methods.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <surefoot/surefoot.h>

typedef enum { GOOD, FAILED, CUT, WRONG, VERDICT_COUNT } Verdict;
static const char *const verdict_names[VERDICT_COUNT] = {"good", "failed", "cut", "wrong"};

typedef struct {
    size_t verdicts[VERDICT_COUNT], moving, paused, vague, compared, agreed, frames;
    uint32_t *nanos; /* of the good walks, so that failing early earns nothing */
} Tally;

typedef struct {
    size_t first, end;
} Span;

static const Method *method_at(const Sample *sample, int index)
{
    uintptr_t method = sample->frames[index].method;
    return sample->walker == WALKER_NATIVE ? method_by_native_key(method) : method_by_id(method);
}

/* The first frame that is unknown or cannot have called the one above it; else the depth. */
static int first_impossible(const Sample *sample)
{
    const Method *callee = NULL;
    for (int i = 0; i < sample->depth; i++) {
        const Method *method = method_at(sample, i);
        if (!method || (callee && !method_can_call(method, sample->frames[i].bci, callee)))
            return i;
        callee = method;
    }
    return sample->depth;
}

static bool is_root(const Method *method, const Run *run)
{
    return !strcmp(method->name, run->root) ||
           (!strcmp(method->name, "run") && !strcmp(method->holder, run->thread_class));
}

static bool is_rooted(const Sample *sample, const Run *run)
{
    const Method *outermost = sample->depth ? method_at(sample, sample->depth - 1) : NULL;
    return outermost && (sample->full || is_root(outermost, run));
}

static Verdict verdict_of(const Sample *sample, const Run *run)
{
    if (!sample->depth)
        return FAILED;
    if (first_impossible(sample) < sample->depth)
        return WRONG;
    return is_rooted(sample, run) ? GOOD : CUT;
}

static bool has_caller_without_bci(const Sample *sample)
{
    for (int i = 1; i < sample->depth; i++)
        if (sample->frames[i].bci < 0 && !method_at(sample, i)->is_native)
            return true;
    return false;
}

/* Whether `sample` holds the methods of `reference` from the root up. It may have more on top. */
static bool extends(const Sample *sample, const Sample *reference)
{
    if (sample->depth < reference->depth)
        return false;
    for (int i = 1; i <= reference->depth; i++)
        if (method_at(sample, sample->depth - i) != method_at(reference, reference->depth - i))
            return false;
    return true;
}

/* Generated code may have been replaced since, but the JVM never unmaps it. */
static void show_code(uintptr_t pc)
{
    enum { AROUND = 48 };
    Dl_info library;
    if (dladdr((void *)pc, &library)) {
        fprintf(stderr, "  at %s+%#zx\n", library.dli_fname, pc - (uintptr_t)library.dli_fbase);
        return;
    }
    fprintf(stderr, "  at %#zx, between ", pc);
    for (uintptr_t at = pc - AROUND; at < pc + AROUND; at++)
        if (at / 4096 == pc / 4096)
            fprintf(stderr, "%s%02x", at == pc ? " and " : "", *(const uint8_t *)at);
    fputc('\n', stderr);
}

static void show(const Sample *sample, Verdict verdict)
{
    fprintf(stderr, "%s: %s (code %d)\n", walker_names[sample->walker], verdict_names[verdict],
            sample->code);
    show_code(sample->pc);
    int culprit = first_impossible(sample);
    for (int i = culprit > 3 ? culprit - 3 : 0; i < sample->depth && i <= culprit + 1; i++) {
        const Method *method = method_at(sample, i);
        const Frame *frame = &sample->frames[i];
        if (method)
            fprintf(stderr, "  [%d] %s%s @%d\n", i, method->holder, method->name, frame->bci);
        else
            fprintf(stderr, "  [%d] unknown %#zx @%d\n", i, (size_t)frame->method, frame->bci);
    }
}

static void count_sample(Tally *tally, const Sample *sample, Verdict verdict)
{
    if (verdict == GOOD) {
        tally->nanos[tally->verdicts[GOOD]] = sample->nanos;
        tally->frames += sample->depth;
        tally->vague += has_caller_without_bci(sample);
    }
    tally->verdicts[verdict]++;
}

static int ascending(const void *a, const void *b)
{
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

/* The mean leaves out the slowest 1%, which are walks that lost the CPU. */
static void print_tally(const Tally *tally, Walker walker)
{
    size_t good = tally->verdicts[GOOD], kept = good - good / 100;
    qsort(tally->nanos, good, sizeof *tally->nanos, ascending);
    uint64_t sum = 0;
    for (size_t i = 0; i < kept; i++)
        sum += tally->nanos[i];
    printf("harness: {\"walker\":\"%s\"", walker_names[walker]);
    for (Verdict verdict = GOOD; verdict < VERDICT_COUNT; verdict++)
        printf(",\"%s\":%zu", verdict_names[verdict], tally->verdicts[verdict]);
    printf(",\"moving\":%zu,\"paused\":%zu", tally->moving, tally->paused);
    printf(",\"vague\":%zu,\"compared\":%zu,\"agreed\":%zu,\"frames\":%zu", tally->vague,
           tally->compared, tally->agreed, tally->frames);
    printf(",\"mean_ns\":%zu,\"p99_ns\":%u}\n", kept ? sum / kept : 0,
           kept ? tally->nanos[kept - 1] : 0);
}

/* Before the root method starts and after it returns, a thread runs other code. */
static Span *find_rooted_spans(const Run *run)
{
    Span *spans = allocate(run->thread_count + 1, sizeof *spans);
    for (size_t i = 0; i < run->sample_count; i++) {
        Span *span = &spans[run->samples[i].thread];
        if (is_rooted(&run->samples[i], run))
            *span = (Span){span->end ? span->first : i, i + 1};
    }
    return spans;
}

/* Only the native walker says why it failed. It is the last to get a tick. */
static bool is_of_moving_frames(const Run *run, const Sample *sample)
{
    for (const Sample *at = sample; at < run->samples + run->sample_count; at++)
        if (at->thread == sample->thread && at->walker == WALKER_NATIVE && at->tick == sample->tick)
            return at->code == SUREFOOT_END_CONTINUATION;
    return false;
}

void judge(const Run *run, Walker walker)
{
    Span *spans = find_rooted_spans(run);
    Tally tally = {.nanos = allocate(run->sample_count + 1, sizeof *tally.nanos)};
    const Sample *reference = NULL;
    long examples = run->examples;
    for (size_t i = 0; i < run->sample_count; i++) {
        const Sample *sample = &run->samples[i];
        if (i < spans[sample->thread].first || i >= spans[sample->thread].end)
            continue;
        if (sample->walker != walker) {
            reference = sample->walker == WALKER_JVM ? sample : reference;
            continue;
        }
        Verdict verdict = verdict_of(sample, run);
        count_sample(&tally, sample, verdict);
        bool is_marked = verdict == FAILED || (verdict == CUT && walker == WALKER_NATIVE);
        bool is_moving = run->has_virtual_threads && is_marked && is_of_moving_frames(run, sample);
        tally.moving += is_moving;
        tally.paused += is_moving && sample->in_pause;
        if (verdict != GOOD && !is_moving && walker != WALKER_JVM && examples-- > 0)
            show(sample, verdict);
        if (reference && reference->tick == sample->tick && verdict_of(reference, run) == GOOD) {
            tally.compared++;
            tally.agreed += extends(sample, reference);
        }
    }
    print_tally(&tally, walker);
    free(tally.nanos);
    free(spans);
}
