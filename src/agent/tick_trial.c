#include "agent/tick_trial.h"

#include <stdlib.h>

#include "agent/tasks.h"
#include "common/clocks.h"

/* By chance the ticks of a trial are off by an eighth, so a quarter fails one fair trial in 20. */
enum { TRIAL_TICKS = 64, MOST_ERROR_ONE_IN = 4, LEAST_SWITCHES_A_TICK = 4 };

struct thread_usage thread_usage_of(int tasks, pid_t tid)
{
    return (struct thread_usage){(int64_t)clock_ns(thread_cpu_clock(tid, CPU_EXACT)),
                                 (int64_t)clock_ns(thread_cpu_clock(tid, CPU_ALL_TICKS)),
                                 task_switches(tasks, tid)};
}

int64_t tick_trial_ns(void)
{
    return TRIAL_TICKS * (int64_t)tick_ns();
}

bool ticks_have_sufficed(struct thread_usage before, struct thread_usage after)
{
    int64_t exact = after.exact_ns - before.exact_ns;
    int64_t error = llabs(after.ticks_ns - before.ticks_ns - exact);
    return error < exact / MOST_ERROR_ONE_IN &&
           after.switches - before.switches > LEAST_SWITCHES_A_TICK * exact / (int64_t)tick_ns();
}
