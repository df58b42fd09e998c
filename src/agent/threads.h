/* Gives every thread of the process a source of samples, and takes it back when the thread ends. */
#ifndef SUREFOOT_AGENT_THREADS_H
#define SUREFOOT_AGENT_THREADS_H

#include "common/options.h"
#include "report/profile.h"

/* Starts with the threads that exist, and keeps looking for new ones. The handler must be in place.
 * False with errno set. */
bool threads_start(const struct options *options);

/* Adds the calling thread now rather than at the next look. Does nothing before the start or after
 * the stop. */
void threads_add_current(void);

/* Closes every source, and fills in the numbers of threads. The handler must have stopped. */
void threads_stop(struct profile_facts *facts);

#endif
