/* A counter samples one thread by a perf event other than its clock. Calls of open and close must
 * not overlap. */
#ifndef SUREFOOT_AGENT_COUNTER_H
#define SUREFOOT_AGENT_COUNTER_H

#include <signal.h>

#include "agent/recorder.h"
#include "agent/threads.h"

struct counter {
    struct counter *next; /* of the same thread */
    struct thread *thread;
    _Atomic pid_t
        tid; /* 0 unless it is open; set last, since a stray signal may come at any time */
    int fd;
    enum jfr_event event;
    bool is_on_pace; /* it has its regular period */
    uint64_t period;
    uint64_t accounted; /* the count up to which samples stand for it */
};

/* Gives the thread each counter that the options ask for. Those of context switches signal
 * `watcher`. False if the kernel refuses any. */
bool counters_open(struct thread *thread, const struct options *options, pid_t watcher);

/* The thread must have ended, or the gate must be closed. The watcher must be held. */
void counters_close(struct thread *thread, struct recording *recording);

/* The counter that sent a signal, or NULL. Signal-safe. */
struct counter *counter_of(const siginfo_t *info);

/* For a signal to the counted thread itself. Signal-safe. */
void counter_deliver(struct counter *counter, struct recorder *recorder, void *ucontext);

#endif
