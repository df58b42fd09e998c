/* Gives every thread of the process a sampler, and takes it back when the thread ends. */
#ifndef SUREFOOT_AGENT_THREADS_H
#define SUREFOOT_AGENT_THREADS_H

#include "common/options.h"
#include "report/profile.h"

/* Does the slow part of the start in the background. Call it as early as possible. */
void threads_prepare(const struct options *options);

/* Starts with the threads that exist, and keeps looking for new ones. The handler must be in place.
 * False with errno set. */
bool threads_start(const struct options *options);

/* Adds the calling thread now rather than at the next look. Does nothing before the start or after
 * the stop. */
void threads_add_current(void);

/* Notes how much of the calling thread's time got no samples. Call it as the thread ends. */
void threads_settle_current(void);

/* Closes every sampler, and fills in the facts about threads. The handler must have stopped.
 * Returns the CPU time, in ns, that ended threads used unseen between the kernel's ticks. */
uint64_t threads_stop(struct profile_facts *facts);

#endif
