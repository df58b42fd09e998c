#include "report/ranking.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* How much a frame says about why its thread waits. */
enum telling { NOT_JUDGED, NOT_JAVA, PRIMITIVE, WAITING_LIBRARY, CALLER };

static enum telling judge(const struct profile_frame *frame)
{
    static const struct {
        const char *prefix;
        enum telling telling;
    } machinery[] = {
        {"java.lang.Object.wait", PRIMITIVE},
        {"java.lang.System$", PRIMITIVE},
        {"java.lang.Thread.", PRIMITIVE},
        {"java.lang.VirtualThread", PRIMITIVE},
        {"java.util.concurrent.locks.", PRIMITIVE},
        {"jdk.internal.misc.VirtualThreads.", PRIMITIVE},
        {"jdk.internal.misc.Unsafe.park", PRIMITIVE},
        {"jdk.internal.misc.InnocuousThread.", PRIMITIVE},
        {"jdk.internal.vm.Continuation", PRIMITIVE},
        {"sun.misc.Unsafe.park", PRIMITIVE},
        {"java.io.", WAITING_LIBRARY},
        {"java.lang.Process", WAITING_LIBRARY},
        {"java.lang.UNIXProcess", WAITING_LIBRARY},
        {"java.lang.ref.", WAITING_LIBRARY},
        {"java.net.", WAITING_LIBRARY},
        {"java.nio.channels.", WAITING_LIBRARY},
        {"java.nio.file.", WAITING_LIBRARY},
        {"java.util.concurrent.", WAITING_LIBRARY},
        {"jdk.internal.net.http.", WAITING_LIBRARY},
        {"sun.net.", WAITING_LIBRARY},
        {"sun.nio.", WAITING_LIBRARY},
        {"sun.security.ssl.", WAITING_LIBRARY},
    };
    if (!frame->is_java)
        return NOT_JAVA;
    for (size_t i = 0; i < sizeof machinery / sizeof *machinery; i++)
        if (strncmp(frame->name, machinery[i].prefix, strlen(machinery[i].prefix)) == 0)
            return machinery[i].telling;
    return CALLER;
}

/* What is known of a frame while the stacks are counted. */
struct note {
    const struct profile_stack *last_counted;
    uint64_t total;
    enum telling telling;
};

/* The place of the innermost of the frames that say most, or the depth if none is Java. */
static size_t most_telling(const struct profile_stack *stack, struct note *notes)
{
    size_t best = stack->depth;
    enum telling most = NOT_JAVA;
    for (size_t i = stack->depth; i-- > 0 && most != CALLER;) {
        struct note *note = &notes[stack->frames[i]->method->index];
        if (note->telling == NOT_JUDGED)
            note->telling = judge(stack->frames[i]);
        if (note->telling > most) {
            most = note->telling;
            best = i;
        }
    }
    return best;
}

static size_t innermost(const struct profile_stack *stack)
{
    size_t top = stack->depth - 1;
    return top > 0 && stack->frames[top]->marks_unknown_callees ? top - 1 : top;
}

static size_t self_place(const struct profile *profile, const struct profile_stack *stack,
                         struct note *notes)
{
    return profile->event == JFR_WALL ? most_telling(stack, notes) : innermost(stack);
}

uint32_t *rank_self_places(const struct profile *profile)
{
    size_t count = profile_stack_count(profile);
    const struct profile_stack **stacks = profile_stacks(profile);
    struct note *notes = calloc(profile_frame_count(profile) + 1, sizeof *notes);
    uint32_t *places = stacks && notes ? calloc(count + 1, sizeof *places) : NULL;
    for (size_t i = 0; places && i < count; i++)
        places[i] = (uint32_t)self_place(profile, stacks[i], notes);
    free(notes);
    free(stacks);
    return places;
}

static void add_self(struct rank *rank, const uint64_t samples_in[PROFILE_STATE_COUNT])
{
    for (size_t state = 0; state < PROFILE_STATE_COUNT; state++)
        rank->self_in[state] += samples_in[state];
}

static void count_totals(struct note *notes, const struct profile_stack *stack)
{
    for (size_t i = 0; i < stack->depth; i++) {
        struct note *note = &notes[stack->frames[i]->method->index];
        note->total += note->last_counted == stack ? 0 : stack->samples;
        note->last_counted = stack;
    }
}

static void name_ranks(struct rank *ranks, const struct note *notes,
                       const struct profile_frame **frames)
{
    for (; *frames; frames++, ranks++, notes++) {
        ranks->name = (*frames)->name;
        ranks->is_java = (*frames)->is_java;
        ranks->marks_incomplete = (*frames)->marks_incomplete;
        ranks->marks_unknown_callees = (*frames)->marks_unknown_callees;
        ranks->total = notes->total;
    }
}

static int descending(uint64_t a, uint64_t b)
{
    return (a < b) - (a > b);
}

static int hottest_first(const void *left, const void *right)
{
    const struct rank *a = left;
    const struct rank *b = right;
    int order = a->self != b->self ? descending(a->self, b->self) : descending(a->total, b->total);
    return order || !a->total ? order : strcmp(a->name, b->name);
}

struct rank *rank_methods(const struct profile *profile)
{
    size_t count = profile_frame_count(profile);
    const struct profile_stack **stacks = profile_stacks(profile);
    struct note *notes = calloc(count + 1, sizeof *notes);
    const struct profile_frame **frames = profile_frames(profile);
    struct rank *ranks = stacks && notes && frames ? calloc(count + 2, sizeof *ranks) : NULL;
    if (ranks) {
        struct rank *no_java = &ranks[count];
        for (const struct profile_stack **each = stacks; *each; each++) {
            const struct profile_stack *stack = *each;
            size_t at = self_place(profile, stack, notes);
            struct rank *rank =
                at < stack->depth ? &ranks[stack->frames[at]->method->index] : no_java;
            rank->hides_callees |=
                at + 1 < stack->depth && stack->frames[at + 1]->marks_unknown_callees;
            rank->self += stack->samples;
            add_self(rank, stack->samples_in);
            count_totals(notes, stack);
        }
        name_ranks(ranks, notes, frames);
        no_java->name = "[no Java frame]";
        no_java->total = no_java->self;
        qsort(ranks, count + 1, sizeof *ranks, hottest_first);
    }
    free(frames);
    free(notes);
    free(stacks);
    return ranks;
}

static int busiest_first(const void *left, const void *right)
{
    const struct rank *a = left;
    const struct rank *b = right;
    int order = descending(a->self_in[JFR_RUNNING], b->self_in[JFR_RUNNING]);
    return order ? order : hottest_first(left, right);
}

/* The length of a name without its final number. */
static size_t stem_length(const char *name)
{
    size_t length = strlen(name);
    while (length > 0 && isdigit((unsigned char)name[length - 1]))
        length--;
    return length;
}

static int by_stem(const void *left, const void *right)
{
    const struct profile_thread *a = *(const struct profile_thread *const *)left;
    const struct profile_thread *b = *(const struct profile_thread *const *)right;
    size_t length = stem_length(a->name);
    int order = descending(length, stem_length(b->name));
    return order ? order : memcmp(a->name, b->name, length);
}

static bool has_samples(const struct profile_thread *thread)
{
    static const uint64_t none[PROFILE_STATE_COUNT];
    return memcmp(thread->samples_in, none, sizeof none) != 0;
}

static void add_thread(struct rank *rank, const struct profile_thread *thread)
{
    rank->name = thread->name;
    rank->name_length = (int)(rank->names++ ? stem_length(thread->name) : strlen(thread->name));
    add_self(rank, thread->samples_in);
    for (size_t state = 0; state < PROFILE_STATE_COUNT; state++)
        rank->total = rank->self += thread->samples_in[state];
}

struct rank *rank_threads(const struct profile *profile, bool folds_pools)
{
    const struct profile_thread **threads = profile_sorted_threads(profile);
    if (!threads)
        return NULL;
    size_t count = 0;
    for (size_t i = 0; threads[i]; i++)
        if (has_samples(threads[i]))
            threads[count++] = threads[i];
    qsort(threads, count, sizeof(const struct profile_thread *), by_stem);

    struct rank *ranks = calloc(count + 1, sizeof *ranks);
    size_t used = 0;
    for (size_t i = 0; ranks && i < count; i++) {
        used += i == 0 || !folds_pools || by_stem(&threads[i - 1], &threads[i]) != 0;
        add_thread(&ranks[used - 1], threads[i]);
    }
    if (ranks)
        qsort(ranks, used, sizeof *ranks, busiest_first);
    free(threads);
    return ranks;
}
