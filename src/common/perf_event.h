/* A perf event of one thread, which sends a signal at the end of each period, unless that is in the
 * kernel. A signal raised there could cut a system call short, or outlive exec() and kill the new
 * program. Context switches are all in the kernel, so their signal is for another thread. Calls of
 * create and close must not overlap. */
#ifndef SUREFOOT_COMMON_PERF_EVENT_H
#define SUREFOOT_COMMON_PERF_EVENT_H

#include <stdint.h>
#include <sys/types.h>

#include "common/events.h"

enum { PERF_MAX_DESCRIPTOR = 65535 };

/* The descriptor of an event that has yet to start, or -1. Its signals carry it in si_fd.
 *
 * A real-time signal gives -1. It would queue without limit on a thread that blocks it, and once
 * the user's queue is full, the kernel sends SIGIO instead, which ends the process. A timer's
 * signal has a place of its own in the queue, and so has neither fault. */
int perf_event_create(enum jfr_event event, pid_t tid, uint64_t period, pid_t receiver, int signal);
void perf_event_start(int fd);
void perf_event_stop(int fd);
void perf_event_close(int fd);

/* A new period begins at once. Signal-safe. */
void perf_event_set_period(int fd, uint64_t period);

/* Its count so far. Signal-safe. */
uint64_t perf_event_count(int fd);

/* Whether this process may have each of these, a bit for each event. If not, it has told the user
 * which it may have. */
bool perf_events_check(unsigned events);

/* Opens an event with further attributes, of the calling thread if `tid` is 0. Signal-safe. */
struct perf_event_attr;
int perf_event_open(struct perf_event_attr *attributes, enum jfr_event event, pid_t tid,
                    uint64_t period);

/* On a machine with no perf event, the first one waits some 20 ms for all CPUs to turn their hooks
 * on. This takes that wait upon the calling thread. It may overlap with any call. */
void perf_event_warm_up(void);

#endif
