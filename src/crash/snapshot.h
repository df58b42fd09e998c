/* The stacks of all threads, with no safepoint and no lock of the JVM's. A waiting thread is read
 * where it rests, and a running one walks itself at its next tick. It is for the watch alone. */
#ifndef SUREFOOT_CRASH_SNAPSHOT_H
#define SUREFOOT_CRASH_SNAPSHOT_H

#include <sys/types.h>

#include "agent/library.h"
#include "agent/recorder.h"

struct snapshot {
    struct recorder recorder;
    struct generation *generation; /* which the samples refer to */
    struct symbol_cache symbols;
    struct recorded_sample *samples; /* one for each thread; its stack is 0 if it gave none */
    size_t count;
    void (*hold)(void); /* if set, each running thread calls it once it has answered */
};

/* False with errno set. Call snapshot_close() in either case. */
bool snapshot_open(struct snapshot *snapshot, size_t memory_limit);
void snapshot_close(struct snapshot *snapshot);

/* Takes every thread but the caller and `left_out`. It waits at most two seconds for running ones.
 */
void snapshot_take(struct snapshot *snapshot, pid_t left_out);

/* The name that the JVM has for a thread now, or else the kernel's. */
void snapshot_tag(surefoot_thread thread, struct thread_tag *tag);

#endif
