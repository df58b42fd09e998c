#include "report/ranking.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "report/order.h"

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

/* The place of the innermost of the frames that say most, or the depth if none is Java. */
static size_t most_telling(const struct profile_frame **frames, size_t depth)
{
    size_t best = depth;
    enum telling most = NOT_JAVA;
    for (size_t i = depth; i-- > 0 && most != CALLER;) {
        struct profile_frame *method = (struct profile_frame *)frames[i]->method;
        if (method->telling == NOT_JUDGED)
            method->telling = (uint8_t)judge(method);
        if (method->telling > most) {
            most = method->telling;
            best = i;
        }
    }
    return best;
}

size_t rank_self_place(const struct profile *profile, const struct profile_frame **frames,
                       size_t depth)
{
    if (profile->event == JFR_WALL || profile->event == JFR_LOCK || profile->event == JFR_SWITCHES)
        return most_telling(frames, depth);
    depth -= depth > 1 && event_has_classes(profile->event);
    return depth > 1 && frames[depth - 1]->marks_unknown_callees ? depth - 2 : depth - 1;
}

static void add_self(struct rank *rank, const uint64_t samples_in[PROFILE_STATE_COUNT])
{
    for (size_t state = 0; state < PROFILE_STATE_COUNT; state++)
        rank->self_in[state] += samples_in[state];
}

/* Stacks come in the order of the tree, so a method's total is what has been counted between
 * entering its outermost frame and leaving that. */
struct tally {
    const struct profile *profile;
    struct rank *ranks; /* by method, and one more for no Java frame */
    uint32_t *open;     /* by method: its frames in the present stack */
    const struct profile_frame **frames;
    size_t depth;
    uint64_t samples;
};

static void leave_frames(struct tally *tally, size_t depth)
{
    for (; tally->depth > depth; tally->depth--) {
        uint32_t method = tally->frames[tally->depth - 1]->method_index;
        if (--tally->open[method] == 0)
            tally->ranks[method].total += tally->samples;
    }
}

static void enter_frames(struct tally *tally, const struct profile_stack *stack)
{
    tally->frames = profile_frames_of(tally->profile, stack, tally->depth);
    for (; tally->depth < stack->depth; tally->depth++) {
        uint32_t method = tally->frames[tally->depth]->method_index;
        if (tally->open[method]++ == 0)
            tally->ranks[method].total -= tally->samples;
    }
}

static void count_self(struct tally *tally, const struct profile_stack *stack)
{
    const struct profile *profile = tally->profile;
    const struct profile_frame **frames = tally->frames;
    size_t at = rank_self_place(profile, frames, stack->depth);
    struct rank *rank =
        &tally->ranks[at < stack->depth ? frames[at]->method_index : profile_method_count(profile)];
    rank->hides_callees |= at + 1 < stack->depth && frames[at + 1]->marks_unknown_callees;
    rank->self += stack->samples;
    for (size_t state = 0; state < PROFILE_STATE_COUNT; state++)
        rank->self_in[state] += profile_samples_in(profile, stack, state);
    tally->samples += stack->samples;
}

static void name_ranks(const struct profile *profile, struct rank *ranks)
{
    for (size_t i = 0, count = profile_frame_count(profile); i < count; i++) {
        const struct profile_frame *frame = profile->frames[i];
        if (frame->method != frame)
            continue;
        struct rank *rank = &ranks[frame->method_index];
        rank->name = frame->name;
        rank->is_java = frame->is_java;
        rank->is_class = frame->is_class;
        rank->objects = frame->objects;
        rank->marks_incomplete = frame->marks_incomplete;
        rank->marks_unknown_callees = frame->marks_unknown_callees;
    }
    struct rank *no_java = &ranks[profile_method_count(profile)];
    no_java->name = RANK_NO_JAVA_FRAME;
    no_java->total = no_java->self;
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
    size_t count = profile_method_count(profile);
    struct ordered_stack *order = order_by_frame(profile);
    struct tally tally = {.profile = profile, .open = calloc(count + 1, sizeof *tally.open)};
    tally.ranks = order && tally.open ? calloc(count + 2, sizeof *tally.ranks) : NULL;
    if (tally.ranks) {
        for (const struct ordered_stack *each = order; each->stack; each++) {
            order_fetch_ahead(profile, order, (size_t)(each - order));
            enter_frames(&tally, each->stack);
            count_self(&tally, each->stack);
            leave_frames(&tally, each[1].shared);
        }
        name_ranks(profile, tally.ranks);
        qsort(tally.ranks, count + 1, sizeof *tally.ranks, hottest_first);
    }
    free(tally.open);
    free(order);
    return tally.ranks;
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

static int by_stem_and_name(const void *left, const void *right)
{
    int order = by_stem(left, right);
    return order ? order
                 : strcmp((*(const struct profile_thread *const *)left)->name,
                          (*(const struct profile_thread *const *)right)->name);
}

static bool has_samples(const struct profile_thread *thread)
{
    static const uint64_t none[PROFILE_STATE_COUNT];
    return memcmp(thread->samples_in, none, sizeof none) != 0;
}

static void add_thread(struct rank *rank, const struct profile_thread *thread)
{
    size_t length = strlen(thread->name);
    rank->names += rank->name != thread->name;
    rank->name = thread->name;
    rank->name_length = (int)(rank->names > 1 ? stem_length(thread->name) : length);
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
    qsort(threads, count, sizeof(const struct profile_thread *), by_stem_and_name);

    struct rank *ranks = calloc(count + 1, sizeof *ranks);
    size_t used = 0;
    for (size_t i = 0; ranks && i < count; i++) {
        used +=
            i == 0 || (folds_pools ? by_stem : by_stem_and_name)(&threads[i - 1], &threads[i]) != 0;
        add_thread(&ranks[used - 1], threads[i]);
    }
    if (ranks)
        qsort(ranks, used, sizeof *ranks, busiest_first);
    free(threads);
    return ranks;
}

struct labelled {
    const char *label;
    const struct profile_thread *thread;
};

static int by_label(const void *left, const void *right)
{
    return descending((uintptr_t)((const struct labelled *)left)->label,
                      (uintptr_t)((const struct labelled *)right)->label);
}

/* Sorted, so that equal labels are together. */
static struct labelled *list_labels(const struct profile *profile, size_t *count)
{
    size_t most = 1;
    for (size_t i = 0; i < profile_thread_count(profile); i++)
        most += profile->threads[i]->label_count;
    struct labelled *all = calloc(most, sizeof *all);
    for (size_t i = 0; all && i < profile_thread_count(profile); i++) {
        const struct profile_thread *thread = profile->threads[i];
        for (size_t j = 0; j < thread->label_count && has_samples(thread); j++)
            all[(*count)++] = (struct labelled){thread->labels[j].whole, thread};
    }
    if (all)
        qsort(all, *count, sizeof *all, by_label);
    return all;
}

struct rank *rank_labels(const struct profile *profile)
{
    size_t count = 0, used = 0;
    struct labelled *all = list_labels(profile, &count);
    for (size_t i = 0; i < count; i++)
        used += i == 0 || all[i].label != all[i - 1].label;
    struct rank *ranks = all ? calloc(used + 1, sizeof *ranks) : NULL;
    for (size_t i = 0, at = 0; ranks && i < count; i++) {
        at += i > 0 && all[i].label != all[i - 1].label;
        add_thread(&ranks[at], all[i].thread);
        ranks[at].name = all[i].label;
    }
    if (ranks)
        qsort(ranks, used, sizeof *ranks, hottest_first);
    free(all);
    return ranks;
}
