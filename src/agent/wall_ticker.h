/* The thread that takes wall samples on time, whatever the session's thread is waiting for. A
 * process has one at a time. */
#ifndef SUREFOOT_AGENT_WALL_TICKER_H
#define SUREFOOT_AGENT_WALL_TICKER_H

#include "agent/recorder.h"

/* Does nothing if `interval_ns` is 0. False with errno set. */
bool wall_ticker_start(struct recorder *recorder, uint64_t interval_ns);

/* Harmless if there is no ticker. */
void wall_ticker_stop(void);

/* No tick is under way between these two, so threads may be dropped and their batches used. */
void wall_ticker_hold(void);
void wall_ticker_release(void);

#endif
