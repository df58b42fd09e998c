/* Two kinds of signal share a thread's time, and neither is raised inside the kernel:
 *
 *   perf    comes after each period that ends in user mode, and stands for that period
 *   timer   comes after each tick that finds the thread running, as the thread returns to user
 *           mode. It stands for that tick if the kernel booked it as system time, or if there is
 *           no perf event.
 *
 * Each is a fair draw from its share of the time. The time that they stand for is added up, and
 * every whole interval of it is a sample. Both that sum and perf's first period begin at a random
 * point, so a thread that lives for a tenth of an interval is sampled one time in ten. */
#include "agent/sampler.h"

#include <stdatomic.h>

#include "agent/tick_timer.h"
#include "agent/tick_trial.h"
#include "arch/machine.h"
#include "common/clocks.h"
#include "common/perf_event.h"
#include "surefoot/surefoot.h"

enum { CHANCE_TICKS = 4, MOST_MISSED_TICKS = 8 };
enum { BRIEF_SAMPLE_NS = 50000, SAMPLES_TIMED_EXACTLY = 64 };

/* Once open, a sampler is changed only by its own thread and by sampler_review(). */
struct sampler {
    atomic_bool is_open;    /* set once the rest is, since a stray signal may come at any time */
    atomic_bool is_on_pace; /* perf has its regular period, and its thread is done with the fd */
    atomic_bool has_whole_ticks; /* some kernels measure user time exactly instead */
    bool began_with_perf;
    bool had_perf; /* at the last tick */
    bool has_asked_for_kernel_stacks;
    uint8_t samples_to_time_exactly;
    pid_t tid;
    uintptr_t self; /* its thread pointer; 0 until its first signal */
    struct kernel_stacks *kernel_stacks;
    void *owner;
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

static struct sampler samplers[MAX_THREADS];
static struct sampler *_Atomic by_descriptor[PERF_MAX_DESCRIPTOR + 1];

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static int64_t thread_time(const struct sampler *sampler, enum cpu_clock clock)
{
    return (int64_t)clock_ns(thread_cpu_clock(sampler->tid, clock));
}

/* The sum of the ticks that the timer answers for. */
static int64_t time_in_ticks(const struct sampler *sampler)
{
    /* In this order, a tick between the two readings cannot pass for system time. */
    int64_t all = thread_time(sampler, CPU_ALL_TICKS);
    return sampler->had_perf ? all - thread_time(sampler, CPU_USER_TICKS) : all;
}

/* A little short of the interval, so that perf keeps step with neither the tick nor the program. */
static int64_t perf_period(const struct sampler *sampler)
{
    return larger(sampler->interval_ns - sampler->interval_ns / 97, 1);
}

/* The first period repeats until a signal gets through, so it has a floor. */
static uint64_t plan_first_period(struct sampler *sampler, int64_t now, int64_t length)
{
    sampler->first_ns = larger(length, SHORTEST_INTERVAL_NS);
    sampler->first_end_ns = now + sampler->first_ns;
    return (uint64_t)sampler->first_ns;
}

static void start_perf(struct sampler *sampler)
{
    if (!sampler_uses_perf(sampler))
        return;
    by_descriptor[sampler->perf] = sampler;
    perf_event_start(sampler->perf);
}

static void stop_perf(struct sampler *sampler)
{
    if (!sampler_uses_perf(sampler))
        return;
    sampler->stopped_perf = atomic_exchange(&sampler->perf, -1);
    perf_event_stop(sampler->stopped_perf);
}

static void close_stopped_perf(struct sampler *sampler)
{
    if (sampler->stopped_perf < 0)
        return;
    by_descriptor[sampler->stopped_perf] = NULL;
    perf_event_close(sampler->stopped_perf);
    sampler->stopped_perf = -1;
}

static void start(struct sampler *sampler)
{
    sampler->began_with_perf = sampler->had_perf = sampler_uses_perf(sampler);
    sampler->ticks_ns = time_in_ticks(sampler);
    sampler->accounted_through_ns = thread_time(sampler, CPU_EXACT);
    sampler->first_end_ns += sampler->accounted_through_ns;
    sampler->is_open = true;
    start_perf(sampler);
    tick_timer_start(sampler->timer);
}

bool sampler_is_needed(const struct options *options)
{
    return options_events(options) & (1U << JFR_CPU | 1U << JFR_WALL | 1U << JFR_SWITCHES);
}

struct sampler *sampler_open(pid_t tid, const struct options *options, void *owner)
{
    struct sampler *sampler = samplers;
    while (sampler->is_open)
        if (++sampler == samplers + MAX_THREADS)
            return NULL;

    uint64_t interval = options_interval(options, JFR_CPU);
    interval = interval ? interval : tick_ns();
    *sampler = (struct sampler){
        .tid = tid, .owner = owner, .stopped_perf = -1, .interval_ns = (int64_t)interval};
    struct sigevent event = {.sigev_signo = options->signal, .sigev_value.sival_ptr = sampler};
    if (!tick_timer_create(&sampler->timer, tid, event))
        return NULL;
    sampler->toward_sample_ns = (int64_t)random_part_of(interval);
    uint64_t first =
        plan_first_period(sampler, 0, (int64_t)random_part_of((uint64_t)perf_period(sampler)));
    sampler->perf = options_want_perf(options)
                        ? perf_event_create(JFR_CPU, tid, first, tid, options->signal)
                        : -1;
    start(sampler);
    return sampler;
}

bool sampler_uses_perf(const struct sampler *sampler)
{
    return sampler->perf >= 0;
}

int64_t sampler_settle(struct sampler *sampler)
{
    int64_t rest = thread_time(sampler, CPU_EXACT) - sampler->accounted_through_ns;
    sampler->accounted_through_ns += rest;
    return rest;
}

/* A busy scheduler fits short bursts of work between the ticks, or runs a thread for little else
 * than its ticks. So they are held to within this much of what the thread's clock shows. */
static int64_t chance_ns(const struct sampler *sampler)
{
    return CHANCE_TICKS * (int64_t)tick_ns() + sampler->interval_ns;
}

/* Gives up on the time up to `end_ns` that has no samples, and returns how many it lacks. The
 * thread and its reviewer may both try at once. */
static uint32_t write_off_until(struct sampler *sampler, int64_t end_ns)
{
    int64_t through = sampler->accounted_through_ns;
    int64_t samples = (end_ns - through) / sampler->interval_ns;
    bool is_claimed =
        samples > 0 && atomic_compare_exchange_strong(&sampler->accounted_through_ns, &through,
                                                      through + samples * sampler->interval_ns);
    return is_claimed ? (uint32_t)samples : 0;
}

/* While perf runs, the time that was sampled rules out an idle thread with no system call. */
static bool is_trial_over(const struct sampler *sampler)
{
    int64_t end = sampler->before_trial.exact_ns + tick_trial_ns();
    return (!sampler_uses_perf(sampler) || sampler->accounted_through_ns >= end) &&
           thread_time(sampler, CPU_EXACT) >= end;
}

uint32_t sampler_review(struct sampler *sampler, int tasks, int signal)
{
    close_stopped_perf(sampler);
    if (!sampler->is_on_pace || !sampler->has_whole_ticks ||
        sampler->interval_ns < (int64_t)tick_ns() || !is_trial_over(sampler))
        return 0;
    struct thread_usage usage = thread_usage_of(tasks, sampler->tid);
    bool needs_perf = !ticks_have_sufficed(sampler->before_trial, usage);
    sampler->before_trial = usage;
    if (!needs_perf)
        stop_perf(sampler);
    if (!needs_perf || sampler_uses_perf(sampler))
        return 0;
    sampler->perf = perf_event_create(JFR_CPU, sampler->tid, (uint64_t)perf_period(sampler),
                                      sampler->tid, signal);
    start_perf(sampler);
    return write_off_until(sampler, usage.exact_ns - chance_ns(sampler));
}

void sampler_close(struct sampler *sampler)
{
    tick_timer_delete(sampler->timer);
    close_stopped_perf(sampler);
    stop_perf(sampler);
    close_stopped_perf(sampler);
    kernel_stacks_close(sampler->kernel_stacks);
    sampler->is_open = false;
}

struct sampler *sampler_of(const siginfo_t *info)
{
    if (info->si_code == POLL_IN && (unsigned)info->si_fd <= PERF_MAX_DESCRIPTOR)
        return by_descriptor[info->si_fd];
    bool is_timer = info->si_code == SI_TIMER &&
                    (uintptr_t)info->si_value.sival_ptr - (uintptr_t)samplers < sizeof samplers;
    return is_timer ? info->si_value.sival_ptr : NULL;
}

static int64_t worth_of_perf_signal(struct sampler *sampler)
{
    int64_t period = perf_period(sampler);
    if (sampler->is_on_pace)
        return period;

    /* If the first period ended in the kernel, this is a repeat of it and no fair draw. */
    int64_t now = thread_time(sampler, CPU_EXACT);
    int64_t late = now - sampler->first_end_ns;
    bool is_fair = late < sampler->first_ns / 2;
    perf_event_set_period(sampler->perf,
                          is_fair ? (uint64_t)period
                                  : plan_first_period(sampler, now, period - late % period));
    sampler->is_on_pace = is_fair;
    return is_fair ? period : 0;
}

/* That is the usual case, and takes one reading to tell. */
static bool was_one_user_tick(struct sampler *sampler)
{
    int64_t before = sampler->user_ticks_ns;
    sampler->user_ticks_ns = thread_time(sampler, CPU_USER_TICKS);
    bool is_one = sampler->user_ticks_ns - before == (int64_t)tick_ns();
    if (is_one)
        sampler->has_whole_ticks = true;
    return is_one;
}

/* Perf counts the time that a hypervisor took, so it may have run ahead of the thread's clock. */
static void change_clocks(struct sampler *sampler)
{
    sampler->had_perf = !sampler->had_perf;
    sampler->ticks_ns = time_in_ticks(sampler);
    int64_t now = thread_time(sampler, CPU_EXACT);
    if (sampler->accounted_through_ns > now)
        sampler->accounted_through_ns = now;
}

static int64_t worth_of_timer_signal(struct sampler *sampler, bool is_user_tick, uint32_t *unseen)
{
    if (sampler->had_perf != sampler_uses_perf(sampler))
        change_clocks(sampler);
    if (sampler->had_perf && is_user_tick)
        return 0;
    int64_t ticks = time_in_ticks(sampler) - sampler->ticks_ns;
    if (ticks <= 0)
        return 0;
    sampler->ticks_ns += ticks;
    int64_t chance = chance_ns(sampler);
    int64_t now = thread_time(sampler, CPU_EXACT);
    /* One stack says nothing of a long stretch that no tick saw. */
    *unseen =
        write_off_until(sampler, now - chance - ticks - MOST_MISSED_TICKS * (int64_t)tick_ns());

    int64_t shown = now - sampler->accounted_through_ns;
    int64_t least = shown - chance;
    /* Perf's clock counts time that a hypervisor took, so under a limit system time would pay. */
    int64_t most = sampler->had_perf ? ticks : larger(shown + chance, 0);
    return larger(least, ticks < most ? ticks : most);
}

/* The thread's own clock takes a system call, so it times a sample only after a slow one. */
static int64_t time_for_sample(const struct sampler *sampler)
{
    return sampler->samples_to_time_exactly ? thread_time(sampler, CPU_EXACT)
                                            : (int64_t)clock_ns(CLOCK_MONOTONIC);
}

static int64_t own_time_since(struct sampler *sampler, int64_t start_ns)
{
    int64_t own = time_for_sample(sampler) - start_ns;
    bool is_exact = sampler->samples_to_time_exactly > 0;
    sampler->samples_to_time_exactly -= is_exact;
    if (own <= BRIEF_SAMPLE_NS)
        return own;
    sampler->samples_to_time_exactly = SAMPLES_TIMED_EXACTLY;
    return is_exact ? own : BRIEF_SAMPLE_NS; /* it may have been off the CPU */
}

/* Our own time is not the program's. Leaving it out also lets the thread advance when a walk takes
 * longer than the interval. */
static void leave_out_time_since(struct sampler *sampler, int64_t start_ns)
{
    int64_t own = own_time_since(sampler, start_ns);
    /* Of the periods that ended meanwhile, only one has a signal waiting. */
    int64_t period = perf_period(sampler);
    int64_t unsignalled = sampler_uses_perf(sampler) ? larger(own / period - 1, 0) * period : 0;
    sampler->accounted_through_ns += unsignalled;
    sampler->toward_sample_ns -= own - unsignalled;
}

/* Many threads never use a tick of system time, and so are spared the ring. */
static const struct kernel_stacks *kernel_stacks_of(struct sampler *sampler)
{
    /* Its interrupts cost as much as the sampler's own, and a stack is drawn once a tick at most.
     */
    enum { SHORTEST_PERIOD_NS = 983000 };
    int64_t period = larger(perf_period(sampler), SHORTEST_PERIOD_NS);
    if (!sampler->has_asked_for_kernel_stacks)
        sampler->kernel_stacks = kernel_stacks_open((uint64_t)period);
    sampler->has_asked_for_kernel_stacks = true;
    return sampler->kernel_stacks;
}

/* A signal can outlast its recording, and find its sampler closed or given to another thread. */
static bool is_callers(struct sampler *sampler)
{
    if (!sampler->is_open)
        return false;
    if (!sampler->self && sampler->tid == surefoot_current_thread().tid)
        sampler->self = sf_thread_pointer();
    return sampler->self == sf_thread_pointer();
}

void sampler_deliver(struct sampler *sampler, struct recorder *recorder, const siginfo_t *info,
                     void *ucontext, sample_taker take)
{
    if (!is_callers(sampler))
        return;
    uint32_t unseen = 0;
    bool is_tick = info->si_code == SI_TIMER;
    bool tells_modes_apart = is_tick && sampler->began_with_perf;
    bool is_user_tick = tells_modes_apart && was_one_user_tick(sampler);
    int64_t worth = is_tick ? worth_of_timer_signal(sampler, is_user_tick, &unseen)
                            : worth_of_perf_signal(sampler);
    sampler->accounted_through_ns += worth;
    sampler->toward_sample_ns += worth;
    int64_t samples = larger(sampler->toward_sample_ns / sampler->interval_ns, 0);
    sampler->toward_sample_ns -= samples * sampler->interval_ns;
    int64_t start_ns = time_for_sample(sampler);
    bool is_system_time = worth && tells_modes_apart && !is_user_tick;
    struct interruption place = {.ucontext = ucontext,
                                 .kernel_stacks = is_system_time ? kernel_stacks_of(sampler) : NULL,
                                 .unseen = unseen};
    if (take(recorder, sampler->owner, &place, (uint32_t)samples))
        leave_out_time_since(sampler, start_ns);
}
