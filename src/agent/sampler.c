/* Opens, changes and closes a thread's clocks. sampler_signal.c says what their signals are worth.
 */
#include "agent/sampler.h"

#include "agent/sampler_state.h"
#include "agent/tick_timer.h"
#include "common/perf_event.h"

static struct sampler samplers[MAX_THREADS];
static struct sampler *_Atomic by_descriptor[PERF_MAX_DESCRIPTOR + 1];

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
