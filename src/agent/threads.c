/* The JVM announces Java threads, but not GC threads or those of other libraries. Short of patching
 * pthread_create(), the only way to find them is to look in /proc/self/task from time to time. The
 * same look finds the threads that have ended.
 *
 * While sampling goes on, a thread is dropped only after it has ended, so no handler can be using
 * it. `lock` guards everything here; no signal handler takes it. The roster may be read without
 * it while none is being dropped, since others only add to its end. */
#include "agent/threads.h"

#include <fnmatch.h>
#include <libiberty/hashtab.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "agent/counter.h"
#include "agent/sampler.h"
#include "agent/tasks.h"
#include "agent/wall.h"
#include "common/clocks.h"
#include "common/files.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct known_threads {
    htab_t by_tid; /* NULL unless sampling goes on */
    size_t count, selected;
    int tasks;
    const struct options *options;
    struct recording *recording;
    struct jfr_statistics counts;
    double missed_ns, missed_squares; /* summed over the threads that have settled */
} known = {.tasks = -1};

static struct roster_entry roster[MAX_THREADS];
static pid_t own_threads[OWN_THREAD_COUNT];

static bool has_ended(pid_t tid)
{
    return clock_gettime(thread_cpu_clock(tid, CPU_EXACT), &(struct timespec){0}) != 0;
}

static hashval_t hash_thread(const void *thread)
{
    return (hashval_t)((const struct thread *)thread)->tid;
}

static int thread_has_tid(const void *thread, const void *tid)
{
    return ((const struct thread *)thread)->tid == *(const pid_t *)tid;
}

static struct thread *find_thread(pid_t tid)
{
    return known.by_tid ? htab_find_with_hash(known.by_tid, &tid, (hashval_t)tid) : NULL;
}

static bool is_own(pid_t tid)
{
    for (int role = 0; role < OWN_THREAD_COUNT; role++)
        if (own_threads[role] == tid)
            return true;
    return false;
}

/* If memory runs out, the next look tries again. */
static struct thread *find_or_add_thread(pid_t tid)
{
    struct thread *thread = find_thread(tid);
    if (thread || !known.by_tid || is_own(tid) || known.count == MAX_THREADS)
        return thread;
    thread = malloc(sizeof *thread);
    void **slot =
        thread ? htab_find_slot_with_hash(known.by_tid, &tid, (hashval_t)tid, INSERT) : NULL;
    if (!slot) {
        free(thread);
        return NULL;
    }
    *thread = (struct thread){.tid = tid, .tag = thread->tags};
    roster[known.count++] = (struct roster_entry){.thread = thread};
    return *slot = thread;
}

static void set_selected(struct thread *thread, bool is_selected)
{
    known.selected += is_selected - (size_t)thread->is_selected;
    thread->is_selected = is_selected;
}

static void give_sampler(struct thread *thread)
{
    thread->was_given_sampler = true;
    bool needs_sampler = sampler_is_needed(known.options);
    thread->sampler = needs_sampler ? sampler_open(thread->tid, known.options, thread) : NULL;
    bool has_counters = counters_open(thread, known.options, own_threads[OWN_SWITCH_WATCHER]);
    if (thread->sampler && sampler_uses_perf(thread->sampler))
        known.counts.perf_threads++;
    else if (thread->sampler)
        known.counts.timer_threads++;
    else if (!needs_sampler)
        known.counts.other_threads++;
    if ((!has_counters || (needs_sampler && !thread->sampler)) && !has_ended(thread->tid))
        known.counts.unsampled_threads++;
}

static void set_name(struct thread *thread, const char *name, int64_t java_id)
{
    struct thread_tag *tag = &thread->tags[thread->tag == thread->tags];
    tag->java_id = java_id;
    tag->tid = thread->tid;
    snprintf(tag->name, sizeof tag->name, "%s", name);
    thread->tag = tag;
    /* A carrier may run a wanted thread, so its samples are sorted out as they are written. */
    bool is_wanted = options_want_thread(known.options, name) ||
                     fnmatch("ForkJoinPool-*-worker-*", name, 0) == 0;
    set_selected(thread, is_wanted && !is_own(thread->tid));
    if (thread->is_selected && !thread->was_given_sampler)
        give_sampler(thread);
}

static void take_name_from_kernel(struct thread *thread)
{
    char name[TASK_NAME_SIZE];
    if (task_name(known.tasks, thread->tid, name))
        set_name(thread, name, 0);
}

static void note_task(pid_t tid)
{
    enum { LOOKS_AT_NAME = 2 }; /* a new thread may still have its parent's name */
    pthread_mutex_lock(&lock);
    struct thread *thread = find_or_add_thread(tid);
    if (thread) {
        thread->is_listed = true;
        if (!thread->tag->java_id && thread->looks < LOOKS_AT_NAME) {
            thread->looks++;
            take_name_from_kernel(thread);
        }
    }
    pthread_mutex_unlock(&lock);
}

/* The last entry takes its place. */
static void drop_thread(struct roster_entry *entry)
{
    struct thread *thread = entry->thread;
    *entry = roster[--known.count];
    set_selected(thread, false);
    htab_remove_elt_with_hash(known.by_tid, &thread->tid, (hashval_t)thread->tid);
    if (thread->sampler)
        sampler_close(thread->sampler);
    counters_close(thread, known.recording);
    wall_part_with(known.recording, thread);
    free(thread);
}

/* A listing can skip a live thread while others end, so absence alone proves nothing. */
void threads_drop_ended(void)
{
    pthread_mutex_lock(&lock);
    for (size_t i = known.count; i-- > 0;) {
        struct thread *thread = roster[i].thread;
        if (!thread->is_listed && has_ended(thread->tid))
            drop_thread(&roster[i]);
        else
            thread->is_listed = false;
    }
    pthread_mutex_unlock(&lock);
}

void threads_look(void)
{
    tasks_visit(known.tasks, note_task);
}

void threads_review(void)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < known.count; i++) {
        const struct thread *thread = roster[i].thread;
        if (thread->sampler && thread->is_selected)
            known.recording->lost[LOST_BETWEEN_TICKS][JFR_CPU] +=
                sampler_review(thread->sampler, known.tasks, known.options->signal);
    }
    pthread_mutex_unlock(&lock);
}

bool threads_start(const struct options *options, struct recording *recording)
{
    pthread_mutex_lock(&lock);
    known =
        (struct known_threads){.options = options, .recording = recording, .tasks = tasks_open()};
    if (known.tasks >= 0)
        known.by_tid = htab_create_alloc(0, hash_thread, thread_has_tid, NULL, calloc, free);
    pthread_mutex_unlock(&lock);
    if (known.by_tid)
        threads_look();
    return known.by_tid != NULL;
}

void threads_leave_out_current(enum own_thread role)
{
    pthread_mutex_lock(&lock);
    own_threads[role] = surefoot_current_thread().tid;
    struct thread *thread = find_thread(own_threads[role]);
    if (thread) /* a look was quicker */
        set_selected(thread, false);
    pthread_mutex_unlock(&lock);
}

struct roster threads_roster(void)
{
    pthread_mutex_lock(&lock);
    struct roster all = {roster, known.count, known.selected};
    pthread_mutex_unlock(&lock);
    return all;
}

void threads_introduce(surefoot_thread handle, const char *name, int64_t java_id)
{
    pthread_mutex_lock(&lock);
    struct thread *thread = find_or_add_thread(handle.tid);
    if (thread)
        thread->address = handle.address;
    if (thread && name)
        set_name(thread, name, java_id);
    pthread_mutex_unlock(&lock);
}

/* Read from the id of its CPU clock, since gettid() is a system call for each event. */
static pid_t own_pthread_tid(void)
{
    clockid_t clock = 0;
    pthread_getcpuclockid(pthread_self(), &clock);
    return ~(clock >> 3);
}

const struct thread_tag *threads_current_tag(void)
{
    pthread_mutex_lock(&lock);
    struct thread *thread = find_or_add_thread(own_pthread_tid());
    if (thread && !thread->tag->tid) /* the JVM is attaching it */
        take_name_from_kernel(thread);
    pthread_mutex_unlock(&lock);
    return thread && thread->is_selected ? thread->tag : NULL;
}

void threads_settle_current(void)
{
    pthread_mutex_lock(&lock);
    const struct thread *thread = find_thread(surefoot_current_thread().tid);
    bool is_sampled = thread && thread->sampler && thread->is_selected;
    double missed = is_sampled ? (double)sampler_settle(thread->sampler) : 0;
    known.missed_ns += missed;
    /* Ticks that fall at random have a variance of the time times the tick. */
    double by_chance = (double)clock_ns(CLOCK_THREAD_CPUTIME_ID) * (double)tick_ns();
    known.missed_squares += missed * missed < by_chance ? missed * missed : by_chance;
    pthread_mutex_unlock(&lock);
}

void threads_count(struct jfr_statistics *statistics)
{
    pthread_mutex_lock(&lock);
    statistics->perf_threads = known.counts.perf_threads;
    statistics->timer_threads = known.counts.timer_threads;
    statistics->other_threads = known.counts.other_threads;
    statistics->unsampled_threads = known.counts.unsampled_threads;
    known.counts = (struct jfr_statistics){0};
    pthread_mutex_unlock(&lock);
}

/* By chance, some threads get too few samples and others too many. Only a sum that is more than
 * three standard deviations above 0 is time that the ticks could not see. */
static void count_time_between_ticks(void)
{
    double missed = known.missed_ns;
    uint64_t interval = options_interval(known.options, JFR_CPU);
    if (interval && missed > 0 && missed * missed > 9 * known.missed_squares)
        known.recording->lost[LOST_BETWEEN_TICKS][JFR_CPU] += (uint64_t)missed / interval;
}

void threads_stop(void)
{
    pthread_mutex_lock(&lock);
    while (known.count)
        drop_thread(&roster[0]);
    if (known.by_tid) {
        count_time_between_ticks();
        htab_delete(known.by_tid);
    }
    close_if_open(&known.tasks);
    for (int role = OWN_SESSION; role < OWN_THREAD_COUNT; role++)
        own_threads[role] = 0; /* its id will be used again */
    known.by_tid = NULL;
    pthread_mutex_unlock(&lock);
}
