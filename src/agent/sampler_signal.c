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
#include "agent/sampler_state.h"

#include "arch/machine.h"
#include "common/perf_event.h"
#include "surefoot/surefoot.h"

enum { MOST_MISSED_TICKS = 8, BRIEF_SAMPLE_NS = 50000, SAMPLES_TIMED_EXACTLY = 64 };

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
