#include "agent/observer.h"

#include <jvmti.h>
#include <string.h>

#include "agent/entering.h"
#include "agent/identity.h"
#include "jfr/format.h"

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
