/* Turns an interrupted context into a stack of a recording. */
#ifndef SUREFOOT_AGENT_RECORDER_H
#define SUREFOOT_AGENT_RECORDER_H

#include "agent/recording.h"

/* Makes `recording`, which must be all zeros, ready for samples. False with errno set. */
bool recorder_create(struct recording *recording, size_t memory_limit);

/* Walks the calling thread and adds `samples` to its stack. Signal-safe. */
void recorder_sample(struct recording *recording, const void *ucontext, uint64_t samples);

/* No call of recorder_sample() may be under way. */
void recorder_destroy(struct recording *recording);

#endif
