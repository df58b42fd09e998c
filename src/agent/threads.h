/* Knows every thread of the process, gives each selected one a sampler, and takes it back when the
 * thread ends. The functions that name the calling thread may be called at any time, from any
 * thread. The others are for the session alone. */
#ifndef SUREFOOT_AGENT_THREADS_H
#define SUREFOOT_AGENT_THREADS_H

#include "agent/recording.h"
#include "common/options.h"
#include "surefoot/surefoot.h"

enum own_thread {
    OWN_WATCH,
    OWN_CONTROL,
    OWN_SESSION,
    OWN_TICKER,
    OWN_SWITCH_WATCHER,
    OWN_THREAD_COUNT
};

/* The samples of a thread that has not run since it was last walked. */
struct rest {
    uint64_t cpu_ns; /* the thread's clock at the last tick, or 0 before the first */
    enum { REST_UNKNOWN, REST_IN_BATCH, REST_NONE } place; /* of the thread at that tick */
    uint64_t since; /* the number of the tick that last saw the clock move */
    uint64_t last;  /* its next look stands for `span` intervals that end with this one */
    uint64_t retry; /* the tick from which it is walked again though it has not run, or 0 */
    uint32_t span;
    struct recorded_sample batch;
};

struct thread {
    pid_t tid;
    _Atomic uintptr_t address; /* as in surefoot_thread */
    const struct thread_tag *_Atomic tag;
    atomic_bool is_selected;
    _Atomic uint32_t owed;          /* wall samples for which it must give its own stack */
    _Atomic uint64_t owed_switches; /* likewise */
    struct counter *counters;
    struct rest rest; /* the wall sampler's */

    /* Private. */
    struct sampler *sampler;   /* NULL if it was never selected, or the kernel refused one */
    struct thread_tag tags[2]; /* a new name goes into the one that nobody reads */
    unsigned looks;
    bool is_listed; /* in the look that is under way */
    bool was_given_sampler;
};

/* Starts with the threads that exist. The handler must be in place. False with errno set. */
bool threads_start(const struct options *options, struct recording *recording);

/* The first finds the threads that have begun since the last look. The second follows it. */
void threads_look(void);
void threads_drop_ended(void);

/* Gives each thread the clocks that suit it now. */
void threads_review(void);

/* Keeps the calling thread, which is one of ours, out of recordings. */
void threads_leave_out_current(enum own_thread role);

/* All threads, packed so that a wall tick touches only those that are due. */
struct roster {
    struct roster_entry {
        struct thread *thread;
        uint64_t due; /* the wall sampler's */
    } *entries;
    size_t count, selected;
};

/* It stays whole until threads are dropped. */
struct roster threads_roster(void);

/* Tells what the JVM knows of a thread, and adds it now rather than at the next look. `name` may be
 * NULL. Does nothing before the start or after the stop. */
void threads_introduce(surefoot_thread handle, const char *name, int64_t java_id);

/* For a call from the JVM, behind the gate. NULL if the calling thread is not sampled. */
const struct thread_tag *threads_current_tag(void);

/* Notes how much of the calling thread's time got no samples. Call it as the thread ends. */
void threads_settle_current(void);

/* Moves the counts of new threads into `statistics`. */
void threads_count(struct jfr_statistics *statistics);

/* Closes every sampler. The gate must be closed. */
void threads_stop(void);

#endif
