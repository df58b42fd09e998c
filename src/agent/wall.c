#include "agent/wall.h"

#include "agent/observer.h"
#include "common/clocks.h"

enum { DORMANT_TICKS = 16, LOOKS_IN_TICK = 256, LONGEST_SPAN = 8 };

static void add_batch(struct recording *recording, struct generation *generation, struct rest *rest)
{
    if (rest->batch.amount)
        recording_add(recording, generation, &rest->batch);
    rest->batch.amount = 0;
}

/* A walk can fail for a passing reason, and the thread may then rest for hours. So it is repeated,
 * each time after twice as long. A better one also stands for the samples that have gathered. */
static surefoot_end observe(struct recorder *recorder, struct generation *generation,
                            struct thread *thread, uint64_t tick, struct look look)
{
    struct rest *rest = &thread->rest;
    surefoot_thread handle = {thread->address, thread->tid};
    surefoot_end end =
        recorder_observe(recorder, generation, thread->tag, handle, &rest->batch, &look);
    rest->retry = look.is_final ? 0 : tick + (tick - rest->since) + 1;
    return end;
}

/* A tick is often late because the thread had our CPU, and then comes just as that begins to wait.
 * So the intervals that had no tick count as running as far as the thread's clock shows, and else
 * for where it was before. Returns how many of them it has placed. */
static uint32_t place_missed(struct thread *thread, uint32_t missed, uint64_t used)
{
    struct rest *rest = &thread->rest;
    uint32_t running = used < missed && rest->place != REST_NONE ? (uint32_t)used : missed;
    thread->owed += running;
    if (rest->place != REST_IN_BATCH)
        return running;
    rest->batch.amount += missed - running;
    return missed;
}

/* Returns how many of the tick's samples are for the thread's batch. */
static uint32_t find_rest(struct recorder *recorder, struct generation *generation,
                          struct thread *thread, const struct wall_tick *tick)
{
    struct rest *rest = &thread->rest;
    uint64_t cpu_ns = clock_ns(thread_cpu_clock(thread->tid, CPU_EXACT));
    bool is_new = rest->span == 0;
    uint32_t missed = !is_new && tick->number > rest->last ? tick->number - rest->last : 0;
    uint32_t count = is_new ? 1 : rest->span + missed;
    if (cpu_ns == 0)
        return 0;
    if (cpu_ns == rest->cpu_ns && rest->place == REST_IN_BATCH) {
        if (rest->retry && tick->number >= rest->retry)
            observe(recorder, generation, thread, tick->number, (struct look){.is_repeat = true});
        return count;
    }
    uint64_t used = (cpu_ns - rest->cpu_ns + tick->interval_ns / 2) / tick->interval_ns;
    count -= place_missed(thread, missed, used);
    rest->since = tick->number;
    add_batch(&recorder->recording, generation, rest);
    surefoot_end end = observe(recorder, generation, thread, tick->number, (struct look){0});
    rest->cpu_ns = cpu_ns;
    rest->place = found_no_stack(end) ? REST_NONE : REST_IN_BATCH;
    if (end == SUREFOOT_END_NEEDS_CONTEXT || end == SUREFOOT_END_MOVED)
        thread->owed += count;
    return rest->place == REST_IN_BATCH ? count : 0;
}

/* Returns the tick at which it is due. */
static uint64_t plan_next_look(struct rest *rest, uint64_t tick, size_t thread_count)
{
    size_t span = tick - rest->since < DORMANT_TICKS ? 1 : 1 + thread_count / LOOKS_IN_TICK;
    rest->span = span < LONGEST_SPAN ? (uint32_t)span : LONGEST_SPAN;
    rest->last = (rest->last > tick ? rest->last : tick) + rest->span;
    return rest->last - (rest->span > 1 ? random_part_of(rest->span) : 0);
}

void wall_sample(struct recorder *recorder, struct roster threads, struct wall_tick tick)
{
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    struct generation *generation = recording_enter(&recorder->recording);
    for (struct roster_entry *at = threads.entries; at < threads.entries + threads.count; at++) {
        if (tick.number < at->due || !at->thread->is_selected)
            continue;
        struct rest *rest = &at->thread->rest;
        uint32_t count = find_rest(recorder, generation, at->thread, &tick);
        at->due = plan_next_look(rest, tick.number, threads.selected);
        if (rest->batch.amount == 0)
            rest->batch.time_ns = now;
        rest->batch.event = JFR_WALL;
        rest->batch.amount += count;
    }
    recording_leave(&recorder->recording, generation);
}

void wall_settle(struct recording *recording, struct roster threads, bool forget_stacks)
{
    struct generation *generation = recording_enter(recording);
    for (size_t i = 0; i < threads.count; i++) {
        struct rest *rest = &threads.entries[i].thread->rest;
        add_batch(recording, generation, rest);
        if (forget_stacks && rest->place == REST_IN_BATCH)
            rest->place = REST_UNKNOWN;
    }
    recording_leave(recording, generation);
}

void wall_part_with(struct recording *recording, struct thread *thread)
{
    struct generation *generation = recording_enter(recording);
    add_batch(recording, generation, &thread->rest);
    recording_leave(recording, generation);
    if (thread->owed)
        recording_add_stackless(recording, thread->tag, END_BETWEEN_TICKS, JFR_WALL, thread->owed);
}
