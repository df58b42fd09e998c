#include "agent/recorder.h"

#include <jvmti.h>
#include <string.h>

#include "agent/entering.h"
#include "common/clocks.h"
#include "hotspot/collector.h"
#include "hotspot/labels.h"
#include "hotspot/thread.h"
#include "jfr/format.h"

enum { UNKNOWN_ID = -1 }; /* of a virtual thread, while the collector moves it */

bool recorder_create(struct recorder *recorder, size_t memory_limit, uint32_t depth)
{
    recorder->depth = depth;
    bool has_workspaces = workspaces_create(&recorder->workspaces, depth);
    return recording_create(&recorder->recording, memory_limit) && has_workspaces;
}

void recorder_destroy(struct recorder *recorder)
{
    recording_destroy(&recorder->recording);
    workspaces_destroy(&recorder->workspaces);
}

bool tag_mounted_thread(surefoot_thread carrier, struct thread_tag *tag)
{
    tag->java_id = surefoot_virtual_thread_name(carrier, tag->name, sizeof tag->name);
    tag->tid = carrier.tid;
    tag->is_virtual = true;
    return tag->java_id != 0;
}

/* Notes in the workspace whose stack it is, and its labels. False if a pause of the collector hides
 * any of that. A stack without its carrier's frames belongs to no carrier. */
static bool identify(const struct recorder *recorder, struct workspace *workspace,
                     const struct thread_tag *own, surefoot_thread thread, bool is_virtual)
{
    struct thread_tag *tag = &workspace->tag;
    if (!is_virtual)
        memcpy(tag, own, offsetof(struct thread_tag, name) + strlen(own->name) + 1);
    else if (!tag_mounted_thread(thread, tag))
        tag->java_id = UNKNOWN_ID;
    if (is_virtual && recorder->options & SUREFOOT_STOP_AT_VIRTUAL_ROOT)
        tag->tid = 0;
    if (tag->java_id != UNKNOWN_ID && surefoot_labels(thread, workspace->labels))
        return true;
    stpcpy(workspace->labels, sf_labels_are_followed() ? JFR_UNREAD_LABELS : "");
    return false;
}

static entry_id intern_thread(struct generation *generation, struct thread_tag *tag,
                              const char *labels)
{
    tag->labels = *labels ? generation_intern_text(generation, labels) : 0;
    return *labels && !tag->labels ? 0 : generation_intern_thread(generation, tag);
}

/* A thread that the JVM has called out of could not go on in a pause anyway. */
static bool waits_a_little(const struct interruption *place, unsigned *waits)
{
    enum { MOST_WAITS = 2000, WAIT_NS = 500000 };
    return !place->ucontext && (*waits)++ < MOST_WAITS &&
           (nanosleep(&(struct timespec){0, WAIT_NS}, NULL), true);
}

static surefoot_end walk_own_stack(struct recorder *recorder, struct workspace *workspace,
                                   const struct thread_tag *tag, const struct interruption *place,
                                   surefoot_stack *walk, uint64_t start_ns)
{
    for (unsigned waits = 0;;) {
        uint64_t pauses = place->ucontext ? 0 : sf_collector_pauses();
        surefoot_end end = surefoot_walk(walk, place->ucontext, WALK_OPTIONS | recorder->options);
        if (waits == 0 && end != SUREFOOT_END_NOT_READY) {
            recorder->recording.walk_ns += clock_ns(CLOCK_MONOTONIC) - start_ns;
            recorder->recording.walks++;
        }
        surefoot_thread self = {0};
        if (walk->kind == SUREFOOT_THREAD_JAVA)
            self = (surefoot_thread){sf_current_thread_address(), tag->tid};
        if (identify(recorder, workspace, tag, self, walk->is_virtual) || place->ucontext ||
            (pauses % 2 == 0 && pauses == sf_collector_pauses()) || !waits_a_little(place, &waits))
            return end;
    }
}

/* The JVM's way to its call of us says nothing about the program. */
static size_t frames_of_jvm(const surefoot_stack *walk)
{
    size_t count = 0;
    while (count < walk->count && walk->frames[count].type >= SUREFOOT_FRAME_C &&
           !is_gap_of_java(&walk->frames[count]))
        count++;
    return count;
}

static void walk_and_count(struct recorder *recorder, struct entering *to,
                           const struct thread_tag *tag, const struct interruption *place,
                           struct recorded_sample *samples, size_t count)
{
    struct workspace *workspace = to->workspace;
    surefoot_stack walk = {.frames = workspace->frames, .capacity = recorder->depth};
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    surefoot_end end = walk_own_stack(recorder, workspace, tag, place, &walk, now);
    if (end == SUREFOOT_END_NOT_READY)
        return; /* the profile starts when the walker does */
    to->skipped = place->ucontext ? 0 : frames_of_jvm(&walk);
    entry_id thread = intern_thread(to->generation, &workspace->tag, workspace->labels);
    entry_id class =
        place->class_name ? generation_intern_text(to->generation, place->class_name) : 0;
    entry_id stack = intern_stack(to, &walk, end);
    for (struct recorded_sample *sample = samples; sample < samples + count; sample++) {
        sample->time_ns = sample->time_ns ? sample->time_ns : now;
        sample->thread = thread;
        sample->stack = stack;
        sample->class = class;
        if (!sample->amount || !recording_add(&recorder->recording, to->generation, sample))
            sample->stack = 0;
    }
}

bool recorder_sample(struct recorder *recorder, const struct thread_tag *tag,
                     const struct interruption *place, struct recorded_sample *samples,
                     size_t count)
{
    struct recording *recording = &recorder->recording;
    struct workspace *workspace;
    for (unsigned waits = 0; !(workspace = workspace_borrow(&recorder->workspaces));) {
        if (waits_a_little(place, &waits))
            continue;
        for (size_t i = 0; i < count; i++)
            recording->lost[LOST_NO_WORKSPACE][samples[i].event] += samples[i].amount;
        return false;
    }
    struct entering to = {
        .generation = recording_enter(recording), .workspace = workspace, .is_own_stack = true};
    if (place->kernel_stacks)
        to.kernel_depth =
            kernel_stacks_draw(place->kernel_stacks, place->ucontext, workspace->kernel_pcs);
    walk_and_count(recorder, &to, tag, place, samples, count);
    recording_leave(recording, to.generation);
    workspace_return(workspace);
    return true;
}

/* The middle of a deep stack is its least telling part. */
static surefoot_end copy_walk(surefoot_stack *to, const struct held_thread *from)
{
    const surefoot_stack *walk = &from->stack;
    to->is_inlining_unknown = walk->is_inlining_unknown;
    to->count = walk->count < to->capacity ? walk->count : to->capacity;
    memcpy(to->frames, walk->frames, to->count * sizeof *to->frames);
    if (to->count == walk->count)
        return from->end;
    uint32_t outer = (to->count - 1) / 2;
    surefoot_frame *rest = to->frames + to->count - outer;
    rest[-1] = (surefoot_frame){.type = FRAME_LEFT_OUT};
    memcpy(rest, walk->frames + walk->count - outer, outer * sizeof *rest);
    return SUREFOOT_END_DEPTH;
}

struct recorded_sample recorder_adopt(struct recorder *recorder, struct generation *generation,
                                      const struct held_thread *thread)
{
    struct thread_tag tag = thread->tag;
    struct recorded_sample sample = {
        .thread = intern_thread(generation, &tag, thread->labels ? thread->labels : "")};
    struct entering to = {.generation = generation,
                          .workspace = workspace_borrow(&recorder->workspaces)};
    if (!to.workspace)
        return sample;
    surefoot_stack walk = {.frames = to.workspace->frames, .capacity = recorder->depth};
    surefoot_end end = copy_walk(&walk, thread);
    sample.stack = intern_stack(&to, &walk, end);
    workspace_return(to.workspace);
    return sample;
}

static enum jfr_thread_state state_of(const surefoot_stack *walk)
{
    int32_t state = walk->kind == SUREFOOT_THREAD_JAVA ? walk->state : 0;
    if (state & JVMTI_THREAD_STATE_SLEEPING)
        return JFR_SLEEPING;
    if (state & JVMTI_THREAD_STATE_IN_OBJECT_WAIT)
        return JFR_IN_OBJECT_WAIT;
    if (state & JVMTI_THREAD_STATE_PARKED)
        return JFR_PARKED;
    if (state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER)
        return JFR_BLOCKED_ON_MONITOR;
    /* A thread whose top frame is unknown is in no system call, so it waits for a CPU. */
    bool is_in_system_call = walk->count && walk->frames[0].type == SUREFOOT_FRAME_C;
    return is_in_system_call ? JFR_WAITING_IN_NATIVE : JFR_RUNNING;
}

struct recorded_sample recorder_adopt_unmounted(struct recorder *recorder,
                                                struct generation *generation,
                                                const surefoot_unmounted *thread,
                                                const surefoot_stack *stack)
{
    struct held_thread held = {{.java_id = thread->id, .is_virtual = true},
                               *stack,
                               thread->end,
                               thread->labels ? thread->labels : JFR_UNREAD_LABELS};
    memcpy(held.tag.name, thread->name, strnlen(thread->name, sizeof held.tag.name - 1));
    struct recorded_sample sample = recorder_adopt(recorder, generation, &held);
    sample.state = (uint8_t)state_of(stack);
    return sample;
}

/* A virtual thread that waits keeps its carrier from others. */
static bool holds_carrier(const surefoot_stack *walk)
{
    return walk->is_virtual && state_of(walk) != JFR_RUNNING;
}

/* A wait at a safepoint is not the thread's doing, but looks like one for a class's initializer or
 * loader. Only those last until a later look that falls outside the collector's pauses. */
static bool may_be_at_safepoint(const surefoot_stack *walk)
{
    return state_of(walk) == JFR_WAITING_IN_NATIVE && !(walk->state & JVMTI_THREAD_STATE_IN_NATIVE);
}

static surefoot_end walk_at_rest(const struct recorder *recorder, surefoot_stack *walk,
                                 surefoot_thread thread)
{
    unsigned options = WALK_OPTIONS | SUREFOOT_THREAD_STATE | recorder->options;
    surefoot_end end = surefoot_walk_thread(walk, thread, options);
    if (end == SUREFOOT_END_NO_THREAD && thread.address) /* it has left the JVM, and may live on */
        end = surefoot_walk_thread(walk, (surefoot_thread){0, thread.tid}, options);
    return end;
}

/* The thread may go on to other work, and a carrier to another thread. So its labels and its name
 * must hold from before the walk to after it. */
static surefoot_end walk_and_identify(const struct recorder *recorder, struct workspace *workspace,
                                      const struct thread_tag *tag, surefoot_thread thread,
                                      surefoot_stack *walk, bool *is_known)
{
    bool had_labels = surefoot_labels(thread, workspace->earlier_labels);
    surefoot_end end = walk_at_rest(recorder, walk, thread);
    if (found_no_stack(end))
        return end;
    *is_known = identify(recorder, workspace, tag, thread, walk->is_virtual);
    if (walk->is_virtual) {
        int64_t id = workspace->tag.java_id;
        end = walk_at_rest(recorder, walk, thread);
        *is_known = identify(recorder, workspace, tag, thread, true);
        end = walk->is_virtual && workspace->tag.java_id == id ? end : SUREFOOT_END_MOVED;
    }
    bool has_gone_on =
        had_labels && *is_known && strcmp(workspace->earlier_labels, workspace->labels) != 0;
    return has_gone_on ? SUREFOOT_END_MOVED : end;
}

surefoot_end recorder_observe(struct recorder *recorder, struct generation *generation,
                              const struct thread_tag *tag, surefoot_thread thread,
                              struct recorded_sample *sample, struct look *look)
{
    struct workspace *workspace = workspace_of(&recorder->workspaces, look->observer);
    struct entering to = {.generation = generation, .workspace = workspace};
    surefoot_stack walk = {.frames = workspace->frames, .capacity = recorder->depth};
    bool is_known = false;
    surefoot_end end = walk_and_identify(recorder, workspace, tag, thread, &walk, &is_known);
    bool is_unsure = holds_carrier(&walk) && may_be_at_safepoint(&walk) && !look->is_repeat;
    look->is_final =
        (end == SUREFOOT_END_ROOT || end == SUREFOOT_END_DEPTH) && !is_unsure && is_known;
    if (found_no_stack(end) || (look->is_repeat && !look->is_final))
        return end;
    to.is_pinned = holds_carrier(&walk) && !is_unsure;
    sample->thread = intern_thread(generation, &workspace->tag, workspace->labels);
    sample->stack = intern_stack(&to, &walk, end);
    sample->state = (uint8_t)state_of(&walk);
    return end;
}
