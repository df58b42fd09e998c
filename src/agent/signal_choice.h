/* Finds a signal for the samplers that nobody else in the process uses. */
#ifndef SUREFOOT_AGENT_SIGNAL_CHOICE_H
#define SUREFOOT_AGENT_SIGNAL_CHOICE_H

#include <signal.h>

/* `blocked` is the mask of one of the JVM's threads. 0 if none is free. Other profilers pass over a
 * signal that has a handler, so install one soon. */
int choose_free_signal(const sigset_t *blocked);

#endif
