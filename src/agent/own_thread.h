/* The agent's own threads. They block every signal, so that they never take one meant for the
 * program. Both functions give false with errno set. */
#ifndef SUREFOOT_AGENT_OWN_THREAD_H
#define SUREFOOT_AGENT_OWN_THREAD_H

#include <pthread.h>

#include "agent/threads.h"

bool start_agent_thread(pthread_t *thread, void *(*run)(void *), void *argument);

/* Returns once the thread has its role, and so is left out of every recording. */
bool start_known_thread(pthread_t *thread, enum own_thread role, const char *name,
                        void (*run)(void));

#endif
