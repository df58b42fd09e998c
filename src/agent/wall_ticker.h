/* The thread that takes wall samples on time, whatever the session's thread is waiting for. A
 * process has one at a time. */
#ifndef SUREFOOT_AGENT_WALL_TICKER_H
#define SUREFOOT_AGENT_WALL_TICKER_H

#include "agent/recorder.h"
#include "common/options.h"

/* Does nothing if the options, which must last, ask for no wall samples. False with errno set. */
bool wall_ticker_start(struct recorder *recorder, const struct options *options);

/* Harmless if there is no ticker. */
void wall_ticker_stop(void);

/* No tick is under way between these two, so threads may be dropped and their batches used. */
void wall_ticker_hold(void);
void wall_ticker_release(void);

#endif
