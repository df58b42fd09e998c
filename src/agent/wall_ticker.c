#include "agent/wall_ticker.h"

#include <errno.h>
#include <stdlib.h>

#include "agent/own_thread.h"
#include "agent/unmounted.h"
#include "common/clocks.h"

enum { REST_PER_TICK = 3 }; /* so ticks take at most a quarter of a CPU */

/* The ticker holds it except while it waits. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct ticker {
    struct recorder *recorder;
    pthread_t thread;
    pthread_cond_t stop_request;
    bool is_running, must_stop;
    uint64_t start_ns;
    struct wall_tick tick;
    struct unmounted_sampler *unmounted;
} ticker;

/* Each interval has its tick at a random point, which keeps out of step with the program. A tick
 * that comes late stands for the intervals that had none. Returns when the next is due. */
static uint64_t tick(void)
{
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    uint64_t interval = ticker.tick.interval_ns;
    ticker.tick.number = (now - ticker.start_ns) / interval + 1;
    uint64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    wall_sample(ticker.recorder, threads_roster(), ticker.tick);
    unmounted_sample(ticker.unmounted, ticker.tick);
    cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
    uint64_t due = ticker.start_ns + ticker.tick.number * interval + random_part_of(interval);
    uint64_t rested = now + cpu_ns * (1 + REST_PER_TICK);
    return due > rested ? due : rested;
}

static void *run_ticker(void *unused)
{
    pthread_setname_np(pthread_self(), "surefoot-wall");
    threads_leave_out_current(OWN_TICKER);
    pthread_mutex_lock(&lock);
    struct timespec due = from_ns(ticker.start_ns + random_part_of(ticker.tick.interval_ns));
    while (!ticker.must_stop)
        if (pthread_cond_timedwait(&ticker.stop_request, &lock, &due) == ETIMEDOUT)
            due = from_ns(tick());
    pthread_mutex_unlock(&lock);
    return unused;
}

bool wall_ticker_start(struct recorder *recorder, const struct options *options)
{
    uint64_t interval_ns = options_interval(options, JFR_WALL);
    if (!interval_ns)
        return true;
    ticker = (struct ticker){.recorder = recorder,
                             .tick.interval_ns = interval_ns,
                             .start_ns = clock_ns(CLOCK_MONOTONIC)};
    ticker.unmounted = unmounted_create(recorder, options);
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&ticker.stop_request, &monotonic);
    pthread_condattr_destroy(&monotonic);
    ticker.is_running = ticker.unmounted && start_agent_thread(&ticker.thread, run_ticker, NULL);
    if (!ticker.is_running)
        free(ticker.unmounted);
    return ticker.is_running;
}

void wall_ticker_stop(void)
{
    if (!ticker.is_running)
        return;
    pthread_mutex_lock(&lock);
    ticker.must_stop = true;
    pthread_cond_signal(&ticker.stop_request);
    pthread_mutex_unlock(&lock);
    pthread_join(ticker.thread, NULL);
    pthread_cond_destroy(&ticker.stop_request);
    free(ticker.unmounted);
    ticker.is_running = false;
}

void wall_ticker_hold(void)
{
    pthread_mutex_lock(&lock);
}

void wall_ticker_release(void)
{
    pthread_mutex_unlock(&lock);
}
