/* The agent's signal handler. It records the signals of our samplers and passes on the rest. */
#ifndef SUREFOOT_AGENT_HANDLER_H
#define SUREFOOT_AGENT_HANDLER_H

#include "agent/recorder.h"
#include "common/options.h"

/* Call it once in a process. */
void handler_start(struct recorder *recorder, const struct options *options);

/* On return, no handler uses the recording or a sampler, and none will. */
void handler_stop(void);

#endif
