/* A sampler signals one thread as it uses CPU time, and works out how many samples each signal
 * stands for. Calls of open, review and close must not overlap. */
#ifndef SUREFOOT_AGENT_SAMPLER_H
#define SUREFOOT_AGENT_SAMPLER_H

#include <signal.h>
#include <sys/types.h>

#include "agent/recorder.h"
#include "common/options.h"

enum { MAX_THREADS = 65536 };

struct sampler;

bool sampler_is_needed(const struct options *options);

/* NULL if the kernel refuses a timer. */
struct sampler *sampler_open(pid_t tid, const struct options *options, void *owner);

bool sampler_uses_perf(const struct sampler *sampler);

/* The CPU time that no signal has stood for, which is negative if they stood for too much. The
 * next call starts from 0. Only the sampled thread may call it. */
int64_t sampler_settle(struct sampler *sampler);

/* Closes or reopens its perf event, as tick_trial.h finds. `tasks` is from tasks_open(). Returns
 * how many samples the ticks have missed meanwhile. */
uint32_t sampler_review(struct sampler *sampler, int tasks, int signal);

/* The thread must have ended, or its signals must no longer reach sampler_deliver(). */
void sampler_close(struct sampler *sampler);

/* The sampler that sent a signal, or NULL. Signal-safe. */
struct sampler *sampler_of(const siginfo_t *info);

/* Gets the number of samples that a signal stands for, often 0. Returns whether it walked. */
typedef bool (*sample_taker)(struct recorder *recorder, void *owner,
                             const struct interruption *place, uint32_t samples);

/* Signal-safe. */
void sampler_deliver(struct sampler *sampler, struct recorder *recorder, const siginfo_t *info,
                     void *ucontext, sample_taker take);

#endif
