/* Signal handlers take the samples of running threads, and the wall ticker those of waiting ones.
 * The session's thread does all the rest, in turn: it looks for threads and writes the file. It
 * also ends the recording, whether it is asked to, the time is up or the disk is full. */
#include "agent/session.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "agent/gate.h"
#include "agent/handler.h"
#include "agent/observer.h"
#include "agent/own_thread.h"
#include "agent/switch_watcher.h"
#include "agent/threads.h"
#include "agent/wall_ticker.h"
#include "common/clocks.h"
#include "common/files.h"
#include "common/message.h"
#include "common/perf_event.h"

/* A kill loses what came after the last flush. */
enum { FLUSH_NS = 800000000 };
/* Looks are 10 ms to a second apart: so far that their listings use 1/400 of a CPU. */
enum { LOOK_NS = 10000000, LONGEST_LOOK_NS = NS_PER_SECOND, REST_PER_LOOK = 400 };

/* The session's thread holds it except while it waits, so that a dump can use the scribe. */
static pthread_mutex_t work_lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_writing; /* guarded by that */

static struct session {
    struct options options;
    struct recorder recorder;
    struct scribe scribe;
    pthread_t thread;
    atomic_bool must_stop, has_ended;
    int failure; /* the errno of the write that failed, or 0 */
    int end_alarm;
    bool ends_with_jvm;
    uint64_t start_ns;
    uint64_t next_look_ns, next_flush_ns, end_ns;
} session;

static uint64_t earlier(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static void look_for_threads(uint64_t now)
{
    uint64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    threads_look();
    cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
    session.next_look_ns = now + earlier(later(cpu_ns * REST_PER_LOOK, LOOK_NS), LONGEST_LOOK_NS);
    /* This costs the same however seldom it is done, so it must not put the next look off. */
    wall_ticker_hold();
    switch_watcher_hold();
    threads_drop_ended();
    switch_watcher_release();
    wall_ticker_release();
}

static void wait_for_work(void)
{
    uint64_t until = earlier(session.next_look_ns, earlier(session.next_flush_ns, session.end_ns));
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    struct timespec timeout = from_ns(later(until, now) - now);
    struct pollfd alarm = {session.recorder.recording.alarm, POLLIN, 0};
    pthread_mutex_unlock(&work_lock);
    if (ppoll(&alarm, 1, &timeout, NULL) > 0)
        eventfd_read(alarm.fd, &(eventfd_t){0});
    pthread_mutex_lock(&work_lock);
}

/* False with errno set if the file cannot be written. */
static bool work_until_end(void)
{
    for (;;) {
        wait_for_work();
        uint64_t now = clock_ns(CLOCK_MONOTONIC);
        if (session.must_stop || now >= session.end_ns)
            return true;
        if (now >= session.next_look_ns)
            look_for_threads(now);
        if (now < session.next_flush_ns && !session.recorder.recording.is_crowded)
            continue;
        threads_review();
        if (!scribe_flush(&session.scribe, false))
            return false;
        session.next_flush_ns = earlier(now + FLUSH_NS, scribe_file_due_ns(&session.scribe));
    }
}

static void stop_sampling(void)
{
    wall_ticker_stop();
    switch_watcher_stop();
    gate_close();
    threads_stop();
}

static void *run_session(void *unused)
{
    pthread_setname_np(pthread_self(), "surefoot");
    threads_leave_out_current(OWN_SESSION);
    pthread_mutex_lock(&work_lock);
    is_writing = true;
    if (!work_until_end())
        session.failure = errno;
    is_writing = false;
    stop_sampling();
    if (!session.failure && !scribe_flush(&session.scribe, true))
        session.failure = errno;
    if (session.failure)
        complain("the recording has stopped, because its file cannot be written: %s. What was "
                 "written before can be read.",
                 strerror(session.failure));
    scribe_close(&session.scribe);
    session.has_ended = true;
    pthread_mutex_unlock(&work_lock);
    eventfd_write(session.end_alarm, 1);
    return unused;
}

static void *warm_up(void *unused)
{
    perf_event_warm_up();
    return unused;
}

void session_prepare(const struct options *options)
{
    pthread_t thread;
    if (options_want_perf(options) && start_agent_thread(&thread, warm_up, NULL))
        pthread_detach(thread);
}

static void plan(const struct options *options)
{
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    session = (struct session){
        .options = *options,
        .start_ns = now,
        .next_look_ns = now + LOOK_NS,
        .next_flush_ns = now + FLUSH_NS,
        .end_ns = options->duration_ns ? now + options->duration_ns : UINT64_MAX,
    };
}

static bool start_sampling(void)
{
    struct options *options = &session.options;
    if (!handler_start(options))
        return false;
    if (options->signal >= SIGRTMIN && options_events(options) & COUNTER_EVENTS)
        return complain(
            "perf events cannot use the real-time signal %d: name another with 'signal'",
            options->signal);
    gate_open(&session.recorder);
    bool has_watcher = switch_watcher_start(&session.recorder, options);
    if (has_watcher && !threads_start(options, &session.recorder.recording))
        complain("cannot watch the threads in /proc/self/task: %s", strerror(errno));
    else if (!has_watcher || !wall_ticker_start(&session.recorder, options) ||
             !start_agent_thread(&session.thread, run_session, NULL))
        complain("cannot start a thread: %s", strerror(errno));
    else
        return true;
    stop_sampling();
    return false;
}

static bool open_file_and_start(const struct session_request *request)
{
    struct jfr_settings settings = *request->jvm;
    for (enum jfr_event event = 0; event < JFR_EVENT_COUNT; event++)
        settings.intervals[event] = options_interval(&session.options, event);
    settings.tick_ns = tick_ns();
    settings.pid = getpid();
    settings.start_ns = session.start_ns;
    if (!scribe_open(&session.scribe, &session.options, &session.recorder.recording, &settings,
                     request->fd, request->open_next))
        complain("cannot begin the recording's file: %s", strerror(errno));
    else if (start_sampling())
        return true;
    scribe_close(&session.scribe);
    return false;
}

static bool create_recorder(const struct options *options)
{
    if (!recorder_create(&session.recorder, options->memory_limit, (uint32_t)options->depth))
        return false;
    session.recorder.options = SUREFOOT_STOP_AT_VIRTUAL_ROOT;
    session.recorder.recording.alarm = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return session.recorder.recording.alarm >= 0;
}

static void destroy_recorder(void)
{
    recorder_destroy(&session.recorder);
    close_if_open(&session.recorder.recording.alarm);
}

bool session_start(const struct session_request *request)
{
    const struct options *options = request->options;
    plan(options);
    session.end_alarm = request->end_alarm;
    session.ends_with_jvm = request->ends_with_jvm;
    if (!create_recorder(options))
        complain("cannot reserve memory for the recording: %s", strerror(errno));
    else if (open_file_and_start(request))
        return true;
    destroy_recorder();
    return false;
}

static void ask_to_stop(void)
{
    session.must_stop = true;
    eventfd_write(session.recorder.recording.alarm, 1);
}

bool session_stop(void)
{
    ask_to_stop();
    pthread_join(session.thread, NULL);
    destroy_recorder();
    return !session.failure;
}

struct session_status session_status(void)
{
    return (struct session_status){&session.options, clock_ns(CLOCK_MONOTONIC) - session.start_ns,
                                   session.recorder.recording.samples, session.has_ended,
                                   session.failure};
}

bool session_dump(void (*take)(int fd, uint64_t length))
{
    uint64_t length;
    pthread_mutex_lock(&work_lock);
    bool is_sealed = !session.has_ended && scribe_seal(&session.scribe, &length);
    if (is_sealed) {
        take(session.scribe.fd, length);
    } else if (!session.has_ended) {
        session.failure = errno;
        ask_to_stop();
    }
    pthread_mutex_unlock(&work_lock);
    return is_sealed;
}

static bool write_crash(const struct held_thread *thread)
{
    struct recording *recording = &session.recorder.recording;
    struct generation *generation = &recording->generations[recording->current];
    struct recorded_sample place = recorder_adopt(&session.recorder, generation, thread);
    return scribe_add_crash(&session.scribe, generation, &place);
}

bool session_add_crash(const struct held_thread *thread, void (*rescue)(int fd))
{
    struct timespec limit = from_ns(clock_ns(CLOCK_REALTIME) + NS_PER_SECOND);
    if (pthread_mutex_timedlock(&work_lock, &limit) != 0)
        return false;
    bool is_written = !is_writing || write_crash(thread);
    if (is_writing && session.ends_with_jvm)
        rescue(session.scribe.fd);
    pthread_mutex_unlock(&work_lock);
    return is_written;
}
