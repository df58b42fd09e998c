/* A perf cpu-clock event, which signals one thread at the end of each period of its CPU time,
 * unless the thread is then in the kernel. A signal raised there could cut a system call short, or
 * outlive exec() and kill the new program. Calls of open and close must not overlap. */
#ifndef SUREFOOT_AGENT_PERF_EVENT_H
#define SUREFOOT_AGENT_PERF_EVENT_H

#include <stdint.h>
#include <sys/types.h>

enum { PERF_MAX_DESCRIPTOR = 65535 };

/* The descriptor of an event that has yet to start, or -1. Its signals carry it in si_fd.
 *
 * A real-time signal gives -1. It would queue without limit on a thread that blocks it, and once
 * the user's queue is full, the kernel sends SIGIO instead, which ends the process. A timer's
 * signal has a place of its own in the queue, and so has neither fault. */
int perf_event_create(pid_t tid, int signal, uint64_t period_ns);
void perf_event_start(int fd);
void perf_event_close(int fd);

/* A new period begins at once. Signal-safe. */
void perf_event_set_period(int fd, uint64_t period_ns);

/* Opens any cpu-clock event, of the calling thread if `tid` is 0. Signal-safe. */
struct perf_event_attr;
int perf_event_open_clock(struct perf_event_attr *attributes, pid_t tid, uint64_t period_ns);

/* On a machine with no perf event, the first one waits some 20 ms for all CPUs to turn their hooks
 * on. This takes that wait upon the calling thread. It may overlap with any call. */
void perf_event_warm_up(void);

#endif
