/* The JVM announces Java threads, but not GC threads or those of other libraries. Short of patching
 * pthread_create(), the only way to find them is to look, so a watcher thread lists
 * /proc/self/task from time to time. The same look finds the threads that have ended.
 *
 * While sampling goes on, a sampler is closed only after its thread has ended, so no handler can be
 * using it. `lock` guards everything here; no signal handler takes it. */
#include "agent/threads.h"

#include <dirent.h>
#include <errno.h>
#include <libiberty/hashtab.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/clocks.h"
#include "agent/perf_event.h"
#include "agent/sampler.h"

/* The watcher rests for 10 ms, or for so long that it uses 1/400 of a CPU. */
enum { SHORTEST_REST_NS = 10000000, REST_PER_WORK = 400 };

struct thread {
    pid_t tid;
    bool listed;             /* in the look that is under way */
    struct sampler *sampler; /* NULL if the kernel refused one */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static htab_t threads; /* NULL unless sampling goes on */
static const struct options *settings;
static uint64_t perf_threads, timer_threads, unsampled_threads;
static double missed_ns, missed_squares; /* summed over the threads that have settled */

static pid_t current_tid(void)
{
    return (pid_t)syscall(SYS_gettid);
}

static bool has_ended(pid_t tid)
{
    return syscall(SYS_tgkill, getpid(), tid, 0) != 0 && errno == ESRCH;
}

static hashval_t hash_thread(const void *thread)
{
    return (hashval_t)((const struct thread *)thread)->tid;
}

static int same_thread(const void *left, const void *right)
{
    return hash_thread(left) == hash_thread(right);
}

static void release_thread(void *member)
{
    struct thread *thread = member;
    if (thread->sampler)
        sampler_close(thread->sampler);
    free(thread);
}

/* If memory runs out, the next look tries again. */
static void add_thread(pid_t tid)
{
    struct thread *thread = malloc(sizeof *thread);
    if (!thread)
        return;
    *thread = (struct thread){.tid = tid, .listed = true};
    void **slot = htab_find_slot(threads, thread, INSERT);
    if (!slot) {
        free(thread);
        return;
    }
    *slot = thread;
    thread->sampler = sampler_open(tid, settings);
    if (thread->sampler && sampler_uses_perf(thread->sampler))
        perf_threads++;
    else if (thread->sampler)
        timer_threads++;
    else if (!has_ended(tid))
        unsampled_threads++;
}

static struct thread *find_thread(pid_t tid)
{
    return threads ? htab_find(threads, &(struct thread){.tid = tid}) : NULL;
}

static void note_thread(pid_t tid)
{
    pthread_mutex_lock(&lock);
    struct thread *known = find_thread(tid);
    if (known)
        known->listed = true;
    else if (threads)
        add_thread(tid);
    pthread_mutex_unlock(&lock);
}

/* A listing can skip a live thread while others end, so absence alone proves nothing. */
static int drop_if_ended(void **slot, void *unused)
{
    (void)unused;
    struct thread *thread = *slot;
    if (!thread->listed && has_ended(thread->tid))
        htab_clear_slot(threads, slot);
    else
        thread->listed = false;
    return true;
}

/* False once sampling has stopped. */
static bool look(DIR *tasks, pid_t except)
{
    rewinddir(tasks);
    for (const struct dirent *task; (task = readdir(tasks));) {
        pid_t tid = (pid_t)strtol(task->d_name, NULL, 10);
        if (tid > 0 && tid != except)
            note_thread(tid);
    }
    pthread_mutex_lock(&lock);
    bool goes_on = threads != NULL;
    if (goes_on)
        htab_traverse(threads, drop_if_ended, NULL);
    pthread_mutex_unlock(&lock);
    return goes_on;
}

static void *watch(void *tasks)
{
    pthread_setname_np(pthread_self(), "surefoot-watch");
    pid_t self = current_tid();
    for (bool goes_on = true; goes_on;) {
        uint64_t start = clock_ns(CLOCK_THREAD_CPUTIME_ID);
        goes_on = look(tasks, self);
        uint64_t rest_ns = (clock_ns(CLOCK_THREAD_CPUTIME_ID) - start) * REST_PER_WORK;
        struct timespec rest = from_ns(rest_ns > SHORTEST_REST_NS ? rest_ns : SHORTEST_REST_NS);
        nanosleep(&rest, NULL);
    }
    closedir(tasks);
    return NULL;
}

/* Our threads block every signal, so that they never take one meant for the program. */
static bool start_thread(void *(*run)(void *), void *argument)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    int error = pthread_create(&thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error) {
        errno = error;
        return false;
    }
    pthread_detach(thread);
    return true;
}

static void *warm_up(void *unused)
{
    perf_event_warm_up();
    return unused;
}

void threads_prepare(const struct options *options)
{
    if (!options->timers_only)
        start_thread(warm_up, NULL);
}

bool threads_start(const struct options *options)
{
    DIR *tasks = opendir("/proc/self/task");
    if (!tasks)
        return false;
    pthread_mutex_lock(&lock);
    settings = options;
    threads = htab_create_alloc(0, hash_thread, same_thread, release_thread, calloc, free);
    pthread_mutex_unlock(&lock);

    if (look(tasks, 0) && start_thread(watch, tasks))
        return true;
    closedir(tasks);
    return false;
}

void threads_add_current(void)
{
    note_thread(current_tid());
}

void threads_settle_current(void)
{
    pthread_mutex_lock(&lock);
    const struct thread *thread = find_thread(current_tid());
    double missed = thread && thread->sampler ? (double)sampler_settle(thread->sampler) : 0;
    missed_ns += missed;
    missed_squares += missed * missed;
    pthread_mutex_unlock(&lock);
}

/* By chance, some threads get too few samples and others too many. Only a sum that is more than
 * three standard deviations above 0 is time that the ticks could not see. */
static uint64_t time_between_ticks(void)
{
    return missed_ns > 0 && missed_ns * missed_ns > 9 * missed_squares ? (uint64_t)missed_ns : 0;
}

uint64_t threads_stop(struct profile_facts *facts)
{
    pthread_mutex_lock(&lock);
    if (threads)
        htab_delete(threads);
    threads = NULL;
    facts->perf_threads = perf_threads;
    facts->timer_threads = timer_threads;
    facts->unsampled_threads = unsampled_threads;
    uint64_t missed = time_between_ticks();
    pthread_mutex_unlock(&lock);
    return missed;
}
