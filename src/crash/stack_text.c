#include "crash/stack_text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "agent/contents.h"
#include "jfr/format.h"
#include "report/names.h"

#define FRAME_START "    %-12s "

void print_thread(struct page *page, const struct thread_tag *tag)
{
    page_print(page, "\"");
    page_print_name(page, tag->name);
    page_print(page, "\"");
    if (tag->java_id > 0)
        page_print(page, " #%" PRId64, tag->java_id);
    if (tag->is_virtual)
        page_print(page, ", virtual");
    if (tag->tid)
        page_print(page, tag->is_virtual ? ", on tid %d" : ", tid %d", tag->tid);
}

static const char *kind_of(const surefoot_frame *frame)
{
    static const char *const tiers[] = {"interpreted", "C1 tier 1", "C1 tier 2", "C1 tier 3", "C2"};
    static const char *const others[] = {[FRAME_UNKNOWN] = "",
                                         [SUREFOOT_FRAME_INLINED] = "inlined",
                                         [SUREFOOT_FRAME_NATIVE_METHOD] = "native",
                                         [SUREFOOT_FRAME_C] = "C",
                                         [SUREFOOT_FRAME_STUB] = "stub"};
    if (frame->type == SUREFOOT_FRAME_JAVA)
        return (size_t)frame->level < sizeof tiers / sizeof *tiers ? tiers[frame->level] : "Java";
    return frame->type < sizeof others / sizeof *others ? others[frame->type] : "";
}

static void print_java(struct page *page, const struct generation *from, struct frame_contents at)
{
    char *name =
        name_of_java_method(text_in(from, at.method->owner), text_in(from, at.method->name));
    page_print_name(page, name);
    free(name);
    const char *file = text_in(from, at.method->source_file);
    if (at.frame->type == SUREFOOT_FRAME_NATIVE_METHOD || (!*file && at.line < 0))
        return;
    page_print(page, " (");
    page_print_name(page, *file ? file : "?");
    if (at.line >= 0)
        page_print(page, ":%d", at.line);
    page_print(page, ")");
}

static void print_c(struct page *page, struct snapshot *snapshot, const struct method *method)
{
    struct c_function found = c_function_in(snapshot->generation, method, &snapshot->symbols);
    char *name = found.symbol ? name_of_c_function(found.library, found.symbol) : NULL;
    page_print_name(page, name ? name : "?");
    free(name);
    page_print(page, " (");
    page_print_name(page, basename(found.library));
    page_print(page, "+0x%" PRIx64 ")", method->offset);
}

static void print_frame(struct page *page, struct snapshot *snapshot, entry_id frame)
{
    struct frame_contents at = frame_in(snapshot->generation, frame);
    page_print(page, FRAME_START, kind_of(at.frame));
    if (at.method->kind == METHOD_JAVA)
        print_java(page, snapshot->generation, at);
    else if (at.method->kind == METHOD_C)
        print_c(page, snapshot, at.method);
    else
        page_print_name(page, plain_name_in(snapshot->generation, at.method));
    page_print(page, "\n");
}

struct cycle {
    size_t length, turns;
};

/* The shortest run of frames that repeats often enough to be worth folding, or else one frame. */
static struct cycle find_cycle(const entry_id *frames, size_t count)
{
    enum { LONGEST = 32, FEWEST_TURNS = 4 };
    for (size_t length = 1; length <= LONGEST; length++) {
        size_t end = length;
        while (end < count && frames[end] == frames[end - length])
            end++;
        if (end / length >= FEWEST_TURNS)
            return (struct cycle){length, end / length};
    }
    return (struct cycle){1, 1};
}

void print_stack(struct page *page, struct snapshot *snapshot, entry_id id)
{
    struct stack_contents stack = {.why_incomplete = "it runs, and did not answer"};
    if (id)
        stack = stack_in(snapshot->generation, id);
    for (size_t done = 0; done < stack.count;) {
        struct cycle cycle = find_cycle(stack.frames + done, stack.count - done);
        for (size_t i = 0; i < cycle.length; i++)
            print_frame(page, snapshot, stack.frames[done + i]);
        if (cycle.turns > 1 && cycle.length > 1)
            page_print(page, FRAME_START "[the %zu frames above, %zu times more]\n", "",
                       cycle.length, cycle.turns - 1);
        else if (cycle.turns > 1)
            page_print(page, FRAME_START "[the frame above, %zu times more]\n", "",
                       cycle.turns - 1);
        done += cycle.length * cycle.turns;
    }
    if (stack.why_incomplete)
        page_print(page, FRAME_START JFR_INCOMPLETE_PREFIX "%s]\n", "", stack.why_incomplete);
}

static int compare_places(const struct recorded_sample *a, const struct recorded_sample *b)
{
    static const uint8_t ranks[JFR_STATE_COUNT] = {[JFR_BLOCKED_ON_MONITOR] = 1,
                                                   [JFR_IN_OBJECT_WAIT] = 2,
                                                   [JFR_PARKED] = 3,
                                                   [JFR_SLEEPING] = 4,
                                                   [JFR_WAITING_IN_NATIVE] = 5};
    if (a->state != b->state)
        return ranks[a->state] - ranks[b->state];
    return (a->stack > b->stack) - (a->stack < b->stack);
}

/* Ids rise in the order of first use, which for waiting threads is that of their age. */
static int compare_samples(const void *left, const void *right)
{
    const struct recorded_sample *a = left, *b = right;
    int order = compare_places(a, b);
    return order ? order : (a->thread > b->thread) - (a->thread < b->thread);
}

static void print_group(struct page *page, struct snapshot *snapshot,
                        const struct recorded_sample *first, size_t count)
{
    enum { MOST_UNMOUNTED = 10 };
    static const char *const states[JFR_STATE_COUNT] = {
        [JFR_RUNNING] = "running",   [JFR_WAITING_IN_NATIVE] = "waiting in native code or the JVM",
        [JFR_SLEEPING] = "sleeping", [JFR_IN_OBJECT_WAIT] = "in Object.wait",
        [JFR_PARKED] = "parked",     [JFR_BLOCKED_ON_MONITOR] = "blocked on a monitor"};
    page_print(page, "\n%zu thread%s, %s:\n", count, count > 1 ? "s" : "", states[first->state]);
    for (size_t i = 0; i < count && first[i].thread; i++) {
        const struct thread_tag *tag = thread_in(snapshot->generation, first[i].thread);
        if (!tag->tid && i >= MOST_UNMOUNTED) {
            page_print(page, "  and %zu more\n", count - i);
            break;
        }
        page_print(page, "  ");
        print_thread(page, tag);
        page_print(page, "\n");
    }
    print_stack(page, snapshot, first->stack);
}

void print_groups(struct page *page, struct snapshot *snapshot)
{
    struct recorded_sample *samples = snapshot->samples;
    qsort(samples, snapshot->count, sizeof *samples, compare_samples);
    for (size_t first = 0, end; first < snapshot->count; first = end) {
        for (end = first + 1;
             end < snapshot->count && compare_places(&samples[first], &samples[end]) == 0;)
            end++;
        print_group(page, snapshot, samples + first, end - first);
    }
    uint64_t lost = snapshot->recorder.recording.lost[LOST_MEMORY_LIMIT][JFR_CPU];
    if (lost)
        page_print(page, "\n%" PRIu64 " more threads are left out for lack of memory.\n", lost);
}
