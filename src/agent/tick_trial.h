/* Decides whether a thread is better sampled by the kernel's ticks alone.
 *
 * A perf event costs a microsecond or two at each switch of its thread, even while it is disabled.
 * Ticks cost nothing there, but a thread can keep step with them. One that runs in bursts far
 * shorter than a tick is then found far too often or too seldom, which its own clock shows. */
#ifndef SUREFOOT_AGENT_TICK_TRIAL_H
#define SUREFOOT_AGENT_TICK_TRIAL_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* What a thread has used so far. */
struct thread_usage {
    int64_t exact_ns, ticks_ns;
    int64_t switches;
};

/* `tasks` is from tasks_open(). All 0 for a thread that has ended. */
struct thread_usage thread_usage_of(int tasks, pid_t tid);

/* How much of a thread's CPU time a trial takes. */
int64_t tick_trial_ns(void);

bool ticks_have_sufficed(struct thread_usage before, struct thread_usage after);

#endif
