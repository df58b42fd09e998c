/* What sampler.c and sampler_signal.c share. */
#ifndef SUREFOOT_AGENT_SAMPLER_STATE_H
#define SUREFOOT_AGENT_SAMPLER_STATE_H

#include <stdatomic.h>

#include "agent/sampler.h"
#include "agent/tick_trial.h"
#include "common/clocks.h"

/* Once open, a sampler is changed only by its own thread and by sampler_review(). */
struct sampler {
    atomic_bool is_open;    /* set once the rest is, since a stray signal may come at any time */
    atomic_bool is_on_pace; /* perf has its regular period, and its thread is done with the fd */
    atomic_bool has_whole_ticks; /* some kernels measure user time exactly instead */
    bool began_with_perf;
    bool had_perf; /* at the last tick */
    bool has_asked_for_kernel_stacks;
    uint8_t samples_to_time_exactly;
    uintptr_t self; /* its thread pointer; 0 until its first signal */
    struct kernel_stacks *kernel_stacks;
    void *owner;
    pid_t tid;
    int timer;
    atomic_int perf;
    int stopped_perf; /* stays open until the next review, since a signal may be on its way */
    int64_t interval_ns;
    int64_t toward_sample_ns;
    int64_t ticks_ns;                     /* the last reading of time_in_ticks() */
    int64_t user_ticks_ns;                /* at the last tick */
    int64_t first_end_ns, first_ns;       /* perf's first period; it ends on the thread's clock */
    _Atomic int64_t accounted_through_ns; /* on the thread's clock */
    struct thread_usage before_trial;
};

static inline int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t thread_time(const struct sampler *sampler, enum cpu_clock clock)
{
    return (int64_t)clock_ns(thread_cpu_clock(sampler->tid, clock));
}

/* The sum of the ticks that the timer answers for. */
static inline int64_t time_in_ticks(const struct sampler *sampler)
{
    /* In this order, a tick between the two readings cannot pass for system time. */
    int64_t all = thread_time(sampler, CPU_ALL_TICKS);
    return sampler->had_perf ? all - thread_time(sampler, CPU_USER_TICKS) : all;
}

/* A little short of the interval, so that perf keeps step with neither the tick nor the program. */
static inline int64_t perf_period(const struct sampler *sampler)
{
    return larger(sampler->interval_ns - sampler->interval_ns / 97, 1);
}

/* The first period repeats until a signal gets through, so it has a floor. */
static inline uint64_t plan_first_period(struct sampler *sampler, int64_t now, int64_t length)
{
    sampler->first_ns = larger(length, SHORTEST_INTERVAL_NS);
    sampler->first_end_ns = now + sampler->first_ns;
    return (uint64_t)sampler->first_ns;
}

/* A busy scheduler fits short bursts of work between the ticks, or runs a thread for little else
 * than its ticks. So they are held to within this much of what the thread's clock shows. */
static inline int64_t chance_ns(const struct sampler *sampler)
{
    enum { CHANCE_TICKS = 4 };
    return CHANCE_TICKS * (int64_t)tick_ns() + sampler->interval_ns;
}

/* Gives up on the time up to `end_ns` that has no samples, and returns how many it lacks. The
 * thread and its reviewer may both try at once. */
static inline uint32_t write_off_until(struct sampler *sampler, int64_t end_ns)
{
    int64_t through = sampler->accounted_through_ns;
    int64_t samples = (end_ns - through) / sampler->interval_ns;
    bool is_claimed =
        samples > 0 && atomic_compare_exchange_strong(&sampler->accounted_through_ns, &through,
                                                      through + samples * sampler->interval_ns);
    return is_claimed ? (uint32_t)samples : 0;
}

#endif
