/* Samples threads by wall time, and sends no signal for it. Calls must not overlap.
 *
 * At each tick, every thread gets its samples in one of three ways:
 *
 *   its CPU clock has not moved   they go to the stack that it had; this is nearly free
 *   it is waiting                 it is walked where it rests
 *   it is running                 it owes them, and pays when its CPU timer next finds it running
 *
 * Among very many threads even their clocks cost too much to read. A thread that has long been at
 * rest then gets one look for several intervals, at a random one of them, which keeps shares true.
 */
#ifndef SUREFOOT_AGENT_WALL_H
#define SUREFOOT_AGENT_WALL_H

#include "agent/recorder.h"
#include "agent/threads.h"

struct wall_tick {
    uint64_t interval_ns;
    uint64_t number; /* of its interval, from 1 */
};

void wall_sample(struct recorder *recorder, struct roster threads, struct wall_tick tick);

/* Adds the samples that have gathered to the recording. Before a new generation begins, stacks must
 * also be forgotten. */
void wall_settle(struct recording *recording, struct roster threads, bool forget_stacks);

/* Call it before a thread is freed. */
void wall_part_with(struct recording *recording, struct thread *thread);

#endif
