/* A sampler signals one thread as it uses CPU time, and works out how many samples each signal
 * stands for. Calls of open and close must not overlap. */
#ifndef SUREFOOT_AGENT_SAMPLER_H
#define SUREFOOT_AGENT_SAMPLER_H

#include <signal.h>
#include <sys/types.h>

#include "common/options.h"

struct sampler;

/* NULL if the kernel refuses a timer. */
struct sampler *sampler_open(pid_t tid, const struct options *options);

bool sampler_uses_perf(const struct sampler *sampler);

/* The CPU time that no signal has stood for, which is negative if they stood for too much. The
 * next call starts from 0. Only the sampled thread may call it. */
int64_t sampler_settle(struct sampler *sampler);

/* The thread must have ended, or its signals must no longer reach sampler_deliver(). */
void sampler_close(struct sampler *sampler);

/* The sampler that sent a signal, or NULL. Signal-safe. */
struct sampler *sampler_of(const siginfo_t *info);

/* Calls `take` with the number of samples that the signal stands for, unless that is 0.
 * Signal-safe. */
void sampler_deliver(struct sampler *sampler, const siginfo_t *info, void *ucontext,
                     void (*take)(void *ucontext, uint64_t samples));

#endif
