/* Walks a thread that nobody holds still. It may wake, run or end at any moment, so every read of
 * it is guarded, and the result counts only if it turns out to have stayed where it was. */
#include "native/task.h"
#include "walk/methods.h"
#include "walk/start.h"

static bool open_thread(sf_reader *reader, surefoot_thread handle, sf_thread *thread)
{
    *thread = (sf_thread){0};
    sf_reader_forget(reader);
    bool is_open = !handle.address ||
                   (sf_thread_at(reader, handle.address, thread) &&
                    sf_thread_tid(reader, handle.address) == handle.tid && !thread->has_exited);
    /* Before its stack is read, or its clock again: a system call does not order loads. */
    atomic_thread_fence(memory_order_acquire);
    return is_open;
}

/* The kernel tells only the pc and sp. C code that needs more may leave a gap. */
static int move_to_first_frame(sf_walker *w, int32_t tid)
{
    w->anchor = w->thread.anchor;
    if (!(w->options & SUREFOOT_C_FRAMES))
        return w->anchor.sp ? sf_step_to_anchor(w) : SUREFOOT_END_ROOT;
    sf_system_call call = sf_task_system_call(tid);
    if (!call.pc && sf_is_in_java(&w->thread)) /* whose anchor may be half set up */
        return SUREFOOT_END_NEEDS_CONTEXT;
    if (!call.pc)
        return sf_cross_gap(w, SUREFOOT_END_NEEDS_CONTEXT);
    return sf_move_to_noted(w, (sf_anchor){.pc = call.pc, .sp = call.sp}, SF_RETURN);
}

static surefoot_end walk_from_rest(sf_walker *w, surefoot_stack *stack, surefoot_thread handle)
{
    if (!open_thread(&w->source.reader, handle, &w->thread))
        return SUREFOOT_END_NO_THREAD;
    if (!sf_passes_filters(w, stack))
        return SUREFOOT_END_FILTERED;
    bool is_java_only = !(w->options & SUREFOOT_C_FRAMES);
    bool may_sleep = !is_java_only && w->options & SUREFOOT_ASLEEP_IN_JAVA;
    if ((sf_is_in_java(&w->thread) && !may_sleep) ||
        (!w->thread.anchor.sp && is_java_only && sf_may_have_java_frames(&w->thread)))
        return SUREFOOT_END_NEEDS_CONTEXT;
    int result = move_to_first_frame(w, handle.tid);
    surefoot_end end = result == SF_GO_ON ? sf_walker_run(w) : (surefoot_end)result;
    sf_anchor anchor = w->thread.anchor;
    int32_t state = w->thread.state;
    bool stayed = open_thread(&w->source.reader, handle, &w->thread) && w->thread.state == state &&
                  w->thread.anchor.sp == anchor.sp && w->thread.anchor.fp == anchor.fp;
    return stayed ? sf_walker_conclude(w, stack, end) : SUREFOOT_END_MOVED;
}

typedef struct {
    surefoot_end end;
    bool was_in_native;
} attempt;

SF_RARE static attempt walk_once(surefoot_stack *stack, surefoot_thread handle, unsigned options)
{
    sf_walker w;
    sf_walker_open(&w, stack, options);
    w.source.reader.own_stack = sf_current_stack();
    sf_method_epoch_read(&w.source);
    surefoot_end end = walk_from_rest(&w, stack, handle);
    sf_reader_close(&w.source.reader);
    return (attempt){end, w.thread.state == sf_vm.state.in_native && w.thread.anchor.sp};
}

static bool second_walk_agrees(surefoot_stack *stack, surefoot_thread handle, unsigned options,
                               surefoot_end first_end)
{
    uint64_t first_hash = sf_hash_of_frames(stack);
    attempt second = walk_once(stack, handle, options);
    return second.end == first_end && second.was_in_native &&
           sf_hash_of_frames(stack) == first_hash;
}

SF_RARE surefoot_end sf_walk_unhalted(surefoot_stack *stack, surefoot_thread handle,
                                      unsigned options)
{
    int64_t cpu_time = sf_task_cpu_time(handle.tid);
    if (cpu_time < 0)
        return SUREFOOT_END_NO_THREAD;
    attempt first = walk_once(stack, handle, options);
    bool gave_no_stack = first.end == SUREFOOT_END_NO_THREAD ||
                         first.end == SUREFOOT_END_FILTERED ||
                         first.end == SUREFOOT_END_NEEDS_CONTEXT;
    if (gave_no_stack || sf_task_cpu_time(handle.tid) == cpu_time)
        return first.end;
    bool is_whole = first.end == SUREFOOT_END_ROOT || first.end == SUREFOOT_END_DEPTH;
    if (options & SUREFOOT_BUSY_IN_NATIVE && first.was_in_native && is_whole &&
        second_walk_agrees(stack, handle, options, first.end))
        return first.end;
    stack->count = 0;
    stack->java_frames_whole = false;
    return SUREFOOT_END_MOVED;
}
