/* Copies what a sample refers to from one generation into another. */
#ifndef SUREFOOT_AGENT_CARRY_H
#define SUREFOOT_AGENT_CARRY_H

#include "agent/recording.h"

/* Changes its ids to those of the copies. If they do not fit, it is left with none. */
void carry_sample(struct recorded_sample *sample, const struct generation *from,
                  struct generation *to);

#endif
