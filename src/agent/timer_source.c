/* A POSIX timer on each thread's CPU clock, which needs no privilege and no file descriptor. Its
 * handle is its index in `timers`, and its signals carry the address of that element.
 *
 * The kernel checks these timers only at a tick that finds the thread running, and reports the
 * intervals that passed meanwhile as overruns. So the time after a thread's last tick is never
 * reported, and that is most of the life of a short thread. To make up for it, a timer first fires
 * at the thread's first tick, which counts as a whole tick however little the thread has run.
 *
 * The system calls are made directly, because libc's timer functions may allocate. */
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/clocks.h"
#include "agent/source.h"

enum { MAX_TIMERS = 65536 };

/* Once open, a timer is touched only by its own thread's handler. */
struct cpu_timer {
    bool is_open;
    bool has_fired;
    int id;
    uint64_t opened_ns; /* on the thread's CPU clock */
    struct pace pace;
};

static struct cpu_timer timers[MAX_TIMERS];

static bool arm(const struct cpu_timer *timer, uint64_t first_ns, uint64_t interval_ns)
{
    struct itimerspec times = {.it_value = from_ns(first_ns), .it_interval = from_ns(interval_ns)};
    return syscall(SYS_timer_settime, timer->id, 0, &times, NULL) == 0;
}

static void timer_close(int handle)
{
    syscall(SYS_timer_delete, timers[handle].id);
    timers[handle].is_open = false;
}

static int timer_open(pid_t tid, const struct pace *pace)
{
    int handle = 0;
    while (timers[handle].is_open)
        if (++handle == MAX_TIMERS)
            return -1;

    struct cpu_timer *timer = &timers[handle];
    *timer = (struct cpu_timer){.opened_ns = clock_ns(thread_cpu_clock(tid)), .pace = *pace};
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID,
        .sigev_signo = pace->signal,
        .sigev_value.sival_ptr = timer,
        ._sigev_un._tid = tid,
    };
    if (syscall(SYS_timer_create, thread_cpu_clock(tid), &event, &timer->id) != 0)
        return -1;
    timer->is_open = true;
    if (arm(timer, 1, 0))
        return handle;
    timer_close(handle);
    return -1;
}

static bool timer_sent(const siginfo_t *info)
{
    return info->si_code == SI_TIMER &&
           (uintptr_t)info->si_value.sival_ptr - (uintptr_t)timers < sizeof timers;
}

/* Sets the timer to its regular pace, and returns the samples that are due so far. */
static uint64_t count_first_tick(struct cpu_timer *timer)
{
    const struct pace *pace = &timer->pace;
    uint64_t used_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - timer->opened_ns;
    if (used_ns < tick_ns())
        used_ns = tick_ns();
    uint64_t samples = (used_ns + pace->interval_ns - pace->first_ns) / pace->interval_ns;
    arm(timer, pace->first_ns + samples * pace->interval_ns - used_ns, pace->interval_ns);
    timer->has_fired = true;
    return samples;
}

static void timer_deliver(const siginfo_t *info, void *ucontext,
                          void (*take)(void *ucontext, uint64_t samples))
{
    struct cpu_timer *timer = info->si_value.sival_ptr;
    uint64_t samples = timer->has_fired ? 1 + (uint64_t)info->si_overrun : count_first_tick(timer);
    if (samples > 0)
        take(ucontext, samples);
}

const struct source timer_source = {timer_open, timer_close, timer_sent, timer_deliver};
