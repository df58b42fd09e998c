/* How the program's threads get at the running recording. Nothing behind the gate may call the JVM,
 * which could keep a thread there for any time. */
#ifndef SUREFOOT_AGENT_GATE_H
#define SUREFOOT_AGENT_GATE_H

#include "agent/recorder.h"

void gate_open(struct recorder *recorder);

/* On return, nobody is behind it, and nobody will be. */
void gate_close(void);

/* NULL if it is closed. Otherwise gate_leave() must follow. Both are signal-safe. */
struct recorder *gate_enter(void);
void gate_leave(void);

#endif
