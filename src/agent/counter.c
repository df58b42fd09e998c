/* Signals merge while one is pending, so a sample's weight is read from the counter. The first
 * period is a random part of the others, which gives a brief thread its fair share. */
#include "agent/counter.h"

#include "common/clocks.h"
#include "common/perf_event.h"

static struct counter by_descriptor[PERF_MAX_DESCRIPTOR + 1];

/* The watcher of switches relies on periods that end at multiples of the interval. */
static bool open_counter(struct thread *thread, enum jfr_event event, const struct options *options,
                         pid_t watcher)
{
    uint64_t period = options_interval(options, event);
    bool is_watched = event == JFR_SWITCHES;
    uint64_t first = is_watched ? period : 1 + random_part_of(period);
    int fd = perf_event_create(event, thread->tid, first, is_watched ? watcher : thread->tid,
                               options->signal);
    if (fd < 0)
        return false;
    struct counter *counter = &by_descriptor[fd];
    *counter = (struct counter){.next = thread->counters,
                                .thread = thread,
                                .fd = fd,
                                .event = event,
                                .is_on_pace = first == period,
                                .period = period,
                                .accounted = first - period};
    counter->tid = thread->tid;
    thread->counters = counter;
    perf_event_start(fd);
    return true;
}

bool counters_open(struct thread *thread, const struct options *options, pid_t watcher)
{
    bool has_all = true;
    for (enum jfr_event event = JFR_FIRST_COUNTER; event < JFR_EVENT_COUNT; event++)
        if (options_interval(options, event))
            has_all &= open_counter(thread, event, options, watcher);
    return has_all;
}

void counters_close(struct thread *thread, struct recording *recording)
{
    for (struct counter *counter = thread->counters; counter; counter = counter->next) {
        if (counter->event == JFR_SWITCHES)
            recording->lost[LOST_AT_THREAD_END][JFR_SWITCHES] +=
                perf_event_count(counter->fd) - counter->accounted + thread->owed_switches;
        counter->tid = 0;
        perf_event_close(counter->fd);
    }
}

struct counter *counter_of(const siginfo_t *info)
{
    bool is_ours = info->si_code == POLL_IN && (unsigned)info->si_fd <= PERF_MAX_DESCRIPTOR &&
                   by_descriptor[info->si_fd].tid;
    return is_ours ? &by_descriptor[info->si_fd] : NULL;
}

void counter_deliver(struct counter *counter, struct recorder *recorder, void *ucontext)
{
    /* A signal can outlast its recording, and find its descriptor given to another counter. */
    if (counter->tid != surefoot_current_thread().tid || counter->event == JFR_SWITCHES)
        return;
    struct recorded_sample sample = {.event = counter->event,
                                     .amount = perf_event_count(counter->fd) - counter->accounted};
    if (!counter->is_on_pace)
        perf_event_set_period(counter->fd, counter->period);
    counter->is_on_pace = true;
    if (sample.amount && counter->thread->is_selected)
        recorder_sample(recorder, counter->thread->tag,
                        &(struct interruption){.ucontext = ucontext}, &sample, 1);
    counter->accounted = perf_event_count(counter->fd); /* our own work is not the program's */
}
