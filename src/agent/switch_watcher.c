#include "agent/switch_watcher.h"

#include "agent/counter.h"
#include "agent/observer.h"
#include "agent/own_thread.h"
#include "common/clocks.h"
#include "common/perf_event.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* held while it looks at a thread */

static struct watcher {
    struct recorder *recorder;
    pthread_t thread;
    int signal;
    bool is_running;
    atomic_bool must_stop;
} watcher;

/* The signal comes just before the thread leaves its CPU. Returns its clock once that stands, or 0
 * if it runs on. */
static uint64_t await_rest(pid_t tid)
{
    enum { TRIES = 8 };
    uint64_t last = 0;
    for (int i = 0; i < TRIES; i++) {
        uint64_t now = clock_ns(thread_cpu_clock(tid, CPU_EXACT));
        if (now == last)
            return now;
        last = now;
    }
    return 0;
}

/* A thread that was preempted in Java code cannot be walked from outside. Preemption hits running
 * code at random, so the place where its timer next finds it is as good a draw. */
static bool place_sample(struct counter *counter, uint64_t count, uint64_t amount)
{
    struct thread *thread = counter->thread;
    struct recording *recording = &watcher.recorder->recording;
    struct recorded_sample sample = {
        .time_ns = clock_ns(CLOCK_MONOTONIC), .amount = amount, .event = JFR_SWITCHES};
    uint64_t cpu_ns = await_rest(thread->tid);
    if (!cpu_ns)
        return false;
    struct generation *generation = recording_enter(recording);
    surefoot_end end = recorder_observe(watcher.recorder, generation, thread->tag,
                                        (surefoot_thread){thread->address, thread->tid}, &sample,
                                        &(struct look){.observer = OBSERVER_OF_SWITCHES});
    bool is_same_switch = perf_event_count(counter->fd) == count;
    bool is_placed = is_same_switch && !found_no_stack(end);
    if (is_placed)
        recording_add(recording, generation, &sample);
    recording_leave(recording, generation);
    if (is_placed || !is_same_switch || end != SUREFOOT_END_NEEDS_CONTEXT ||
        clock_ns(thread_cpu_clock(thread->tid, CPU_EXACT)) != cpu_ns)
        return is_placed;
    thread->owed_switches += amount;
    return true;
}

/* A later wait of the thread is no fair draw, because long ones are likelier to be met. */
static void take_sample(struct counter *counter)
{
    uint64_t count = perf_event_count(counter->fd);
    uint64_t amount = count - count % counter->period - counter->accounted;
    counter->accounted += amount;
    if (amount && counter->thread->is_selected &&
        (count != counter->accounted || !place_sample(counter, count, amount)))
        recording_add_stackless(&watcher.recorder->recording, counter->thread->tag, END_BRIEF_WAIT,
                                JFR_SWITCHES, amount);
}

static void run_watcher(void)
{
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, watcher.signal);
    for (siginfo_t info; !watcher.must_stop;) {
        if (sigwaitinfo(&wanted, &info) < 0)
            continue;
        pthread_mutex_lock(&lock);
        struct counter *counter = counter_of(&info);
        if (counter && counter->event == JFR_SWITCHES)
            take_sample(counter);
        pthread_mutex_unlock(&lock);
    }
}

bool switch_watcher_start(struct recorder *recorder, const struct options *options)
{
    if (!options_interval(options, JFR_SWITCHES))
        return true;
    watcher = (struct watcher){.recorder = recorder, .signal = options->signal};
    watcher.is_running =
        start_known_thread(&watcher.thread, OWN_SWITCH_WATCHER, "surefoot-switch", run_watcher);
    return watcher.is_running;
}

void switch_watcher_stop(void)
{
    if (!watcher.is_running)
        return;
    watcher.must_stop = true;
    pthread_kill(watcher.thread, watcher.signal);
    pthread_join(watcher.thread, NULL);
    watcher.is_running = false;
}

void switch_watcher_hold(void)
{
    pthread_mutex_lock(&lock);
}

void switch_watcher_release(void)
{
    pthread_mutex_unlock(&lock);
}
