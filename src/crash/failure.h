/* Hands a crash from the thread that has it to the watch. That thread only walks itself and waits,
 * for a limited time, so nothing that the report needs can hang it or make it fault again. */
#ifndef SUREFOOT_CRASH_FAILURE_H
#define SUREFOOT_CRASH_FAILURE_H

#include <signal.h>

#include "agent/observer.h"
#include "agent/recorder.h"

enum { FAULT_SIGNAL_COUNT = 4, REPORT_LIMIT_SECONDS = 5 };
extern const int fault_signals[FAULT_SIGNAL_COUNT];

enum failure_kind {
    FAILURE_FAULT,
    FAILURE_OVERFLOW,
    FAILURE_ABORT, /* which may be the end of a fault's handling */
};

struct failure {
    enum failure_kind kind;
    siginfo_t info; /* with signal 0 for an error that the JVM found by itself */
    uintptr_t pc;
    surefoot_thread handle;
    struct held_thread thread; /* its tag is left to the watch */
};

/* Returns when the first failure of the process has been reported, or time is up. `info` is NULL
 * in the JVM's abort hook. Signal-safe. */
void failure_report(const siginfo_t *info, const void *ucontext, enum failure_kind kind);

/* Call it once, before any report. Returns an eventfd that a failure makes readable, or -1. */
int failure_listen(void);

/* The wait alone, for any thread. Signal-safe. */
void failure_wait(void);

/* For a thread that is about to end the process. The report must not give it the time to do so
 * before the crash does. */
void failure_hold_exit(void);

bool failure_has_begun(void);

/* For the watch, which first makes itself known. It gets a failure once, and else NULL, and ends
 * the wait of all failing threads with the last. */
void failure_watch_from_here(void);
struct failure *failure_take(void);
void failure_release(void);

#endif
