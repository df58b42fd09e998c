/* A source signals one thread each time that thread has used an interval of CPU time. The first
 * sample is due after a random part of an interval, so that a thread that lives for a tenth of an
 * interval is sampled one time in ten, and not never. Calls of open and close must not overlap. */
#ifndef SUREFOOT_AGENT_SOURCE_H
#define SUREFOOT_AGENT_SOURCE_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct pace {
    int signal;
    uint64_t first_ns;
    uint64_t interval_ns;
};

struct source {
    /* A handle, or -1 if the kernel refuses. */
    int (*open)(pid_t tid, const struct pace *pace);

    /* The thread must have ended, or its signals must no longer reach the functions below. */
    void (*close)(int handle);

    /* Whether a source of this kind sent the signal. Signal-safe. */
    bool (*sent)(const siginfo_t *info);

    /* Calls `take` with the number of intervals that the signal stands for, unless that is 0.
     * Signal-safe. */
    void (*deliver)(const siginfo_t *info, void *ucontext,
                    void (*take)(void *ucontext, uint64_t samples));
};

extern const struct source perf_source;
extern const struct source timer_source;

#endif
