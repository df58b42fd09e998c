/* A timer that signals a thread after each tick that finds it running, as it returns to user mode.
 * So it ends no wait, where the kernel has CONFIG_POSIX_CPU_TIMERS_TASK_WORK. The system calls are
 * made directly, because libc's timer functions may allocate. */
#ifndef SUREFOOT_AGENT_TICK_TIMER_H
#define SUREFOOT_AGENT_TICK_TIMER_H

#include <signal.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/clocks.h"

#ifndef sigev_notify_thread_id /* musl has it, and most releases of glibc do not */
#define sigev_notify_thread_id _sigev_un._tid
#endif

/* `event` brings the signal and its value. */
static inline bool tick_timer_create(int *timer, pid_t tid, struct sigevent event)
{
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_notify_thread_id = tid;
    return syscall(SYS_timer_create, thread_cpu_clock(tid, CPU_EXACT), &event, timer) == 0;
}

/* The kernel looks at a CPU timer only at a tick, and this one is due at each. */
static inline void tick_timer_start(int timer)
{
    struct itimerspec always = {.it_value = from_ns(1), .it_interval = from_ns(1000)};
    syscall(SYS_timer_settime, timer, 0, &always, NULL);
}

static inline void tick_timer_delete(int timer)
{
    syscall(SYS_timer_delete, timer);
}

#endif
