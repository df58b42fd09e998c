/* When each waiting thread began to wait. A virtual thread may end its wait on another carrier, and
 * JVMTI's storage for threads stops all of those at each store. Any thread may call these. */
#ifndef SUREFOOT_AGENT_WAITS_H
#define SUREFOOT_AGENT_WAITS_H

#include <stddef.h>
#include <stdint.h>

void waits_note(int64_t java_id, uint64_t start_ns);

/* Forgets the thread. 0 if it was not noted. */
uint64_t waits_take(int64_t java_id);

void waits_clear(void);

#endif
