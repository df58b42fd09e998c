/* Gets a context in each of the ways that a client can, for every request in PROBE_REQUESTS. */
#include "probe.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <ucontext.h>
#include <unistd.h>

static Walk walk; /* one at a time */
static sem_t arrived, released;
static void *halted_context;

static void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore))
        REQUIRE(errno == EINTR);
}

static void walk_in_handler(int signo, siginfo_t *info, void *context)
{
    (void)signo, (void)info;
    int saved_errno = errno;
    probe_walk(&walk, context);
    sem_post(&arrived);
    errno = saved_errno;
}

static void halt_in_handler(int signo, siginfo_t *info, void *context)
{
    (void)signo, (void)info;
    halted_context = context;
    sem_post(&arrived);
    wait_for(&released);
}

static void interrupt(int tid, void (*handler)(int, siginfo_t *, void *))
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_RESTART};
    REQUIRE(!sigaction(SIGPROF, &action, NULL));
    REQUIRE(!tgkill(getpid(), tid, SIGPROF));
    wait_for(&arrived);
}

static surefoot_thread thread_with_tid(int tid)
{
    enum { MAX_THREADS = 256 };
    surefoot_thread threads[MAX_THREADS];
    size_t count = surefoot_list_threads(threads, MAX_THREADS);
    REQUIRE(count <= MAX_THREADS);
    for (size_t i = 0; i < count; i++)
        if (threads[i].tid == tid)
            return threads[i];
    return (surefoot_thread){.tid = tid};
}

/* A thread that has yet to get a CPU and fall asleep has a gap for its C frames. */
static bool is_unsettled(int tries)
{
    enum { PATIENCE = 2000 };
    bool has_gap = walk.count > 0 && walk.native_frames[0].type == SUREFOOT_FRAME_GAP;
    return has_gap && tries < PATIENCE && usleep(1000) == 0;
}

/* The JVM's waiting threads wake now and then. */
static void walk_unhalted(int tid)
{
    walk.thread = tid == gettid() ? surefoot_current_thread() : thread_with_tid(tid);
    int tries = 0;
    do
        probe_walk(&walk, NULL);
    while (walk.result == SUREFOOT_END_MOVED || is_unsettled(tries++));
}

static void serve_request(int tid)
{
    ucontext_t here;
    switch (walk.request.source) {
    case FROM_NULL:
        REQUIRE(tid == gettid());
        probe_walk(&walk, NULL);
        break;
    case FROM_GETCONTEXT:
        REQUIRE(tid == gettid());
        REQUIRE(!getcontext(&here));
        probe_walk(&walk, &here);
        break;
    case FROM_SIGNAL:
        interrupt(tid, walk_in_handler);
        break;
    case FROM_UNHALTED:
        walk_unhalted(tid);
        break;
    default:
        REQUIRE(tid != gettid());
        interrupt(tid, halt_in_handler);
        probe_walk(&walk, halted_context);
        sem_post(&released);
    }
}

/* Returns the rest of `text`, or NULL at its end. */
static const char *parse_request(const char *text, Request *r)
{
    int length = 0;
    if (sscanf(text, "%u %u %u %u %u %u %u;%n", &r->api, &r->source, &r->twists, &r->options,
               &r->depth, &r->kind_filter, &r->state_filter, &length) == EOF)
        return NULL;
    REQUIRE(length > 0 && r->depth < MAX_FRAMES);
    return text + length;
}

void probe_thread(const char *label, int tid, jthread thread)
{
    const char *requests = getenv("PROBE_REQUESTS");
    REQUIRE(requests);
    while ((requests = parse_request(requests, &walk.request))) {
        serve_request(tid);
        record_walk(label, &walk);
    }
    /* Last, because JVMTI makes jmethodIDs, and the library has to make its own. */
    if (thread)
        record_truth(label, thread);
}

__attribute__((constructor)) static void create_semaphores(void)
{
    sem_init(&arrived, 0, 0);
    sem_init(&released, 0, 0);
}
