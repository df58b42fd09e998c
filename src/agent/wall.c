#include "agent/wall.h"

#include "agent/clocks.h"

static void add_batch(struct recording *recording, struct generation *generation, struct rest *rest)
{
    if (rest->batch.count)
        recording_add(recording, generation, &rest->batch);
    rest->batch.count = 0;
}

static surefoot_end observe(struct recorder *recorder, struct generation *generation,
                            struct thread *thread)
{
    struct recorded_sample *batch = &thread->rest.batch;
    surefoot_thread handle = {thread->address, thread->tid};
    surefoot_end end = recorder_observe(recorder, generation, thread->label, handle, batch);
    if (end != SUREFOOT_END_NO_THREAD || !handle.address)
        return end;
    handle.address = 0; /* it has left the JVM, and may live on */
    return recorder_observe(recorder, generation, thread->label, handle, batch);
}

/* False if the thread's samples are not for its batch. */
static bool find_rest(struct recorder *recorder, struct generation *generation,
                      struct thread *thread, uint32_t count)
{
    struct rest *rest = &thread->rest;
    uint64_t cpu_ns = clock_ns(thread_cpu_clock(thread->tid, CPU_EXACT));
    if (cpu_ns == rest->cpu_ns)
        return cpu_ns != 0;
    add_batch(&recorder->recording, generation, rest);
    surefoot_end end = observe(recorder, generation, thread);
    bool is_at_rest = !found_no_stack(end);
    rest->cpu_ns = is_at_rest ? cpu_ns : 0;
    if (end == SUREFOOT_END_NEEDS_CONTEXT || end == SUREFOOT_END_MOVED)
        thread->owed += count;
    return is_at_rest;
}

void wall_tick(struct recorder *recorder, struct thread *threads, uint32_t count)
{
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    struct generation *generation = recording_enter(&recorder->recording);
    for (struct thread *thread = threads; thread; thread = thread->next) {
        if (!thread->is_selected || !find_rest(recorder, generation, thread, count))
            continue;
        struct recorded_sample *batch = &thread->rest.batch;
        if (batch->count == 0)
            batch->time_ns = now;
        batch->event = JFR_WALL;
        batch->count += count;
    }
    recording_leave(&recorder->recording, generation);
}

void wall_settle(struct recording *recording, struct thread *threads, bool forget_stacks)
{
    struct generation *generation = recording_enter(recording);
    for (struct thread *thread = threads; thread; thread = thread->next) {
        add_batch(recording, generation, &thread->rest);
        if (forget_stacks)
            thread->rest.cpu_ns = 0;
    }
    recording_leave(recording, generation);
}

void wall_part_with(struct recording *recording, struct thread *thread)
{
    struct generation *generation = recording_enter(recording);
    add_batch(recording, generation, &thread->rest);
    recording_leave(recording, generation);
    recording->lost[LOST_BETWEEN_TICKS][JFR_WALL] += thread->owed;
}
