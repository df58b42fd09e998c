/* The agent's signal handler. It records the signals of our samplers and counters while the gate
 * is open, and passes on the rest. */
#ifndef SUREFOOT_AGENT_HANDLER_H
#define SUREFOOT_AGENT_HANDLER_H

#include "common/options.h"

/* Call it on one of the JVM's own threads, before the first start. */
void handler_note_blocked_signals(void);

/* Fills in the signal if the options name none: the one it chose before, or a free one. If it
 * returns false, it has told the user why. */
bool handler_start(struct options *options);

/* From now on, the timers that are made with the result call `to`, which must be signal-safe. Its
 * signal is 0 if none is free. */
typedef void (*signal_guest)(const void *ucontext);
struct sigevent handler_lend_signal(signal_guest to);

#endif
