/* The agent's signal handler. It records the signals of our sources and passes on the rest. */
#ifndef SUREFOOT_AGENT_HANDLER_H
#define SUREFOOT_AGENT_HANDLER_H

#include <signal.h>

#include "agent/recording.h"

enum { SAMPLE_SIGNAL = SIGPROF };

/* Call it once in a process. */
void handler_start(struct recording *recording);

/* On return, no handler uses the recording or a source, and none will. */
void handler_stop(void);

#endif
