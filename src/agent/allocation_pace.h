/* How often the JVM samples objects, and what each of its samples stands for.
 *
 * Before JDK 25, the JVM loses count at each object that does not fit the thread's buffer, and then
 * samples the next ones too often or too seldom. The error is up to an interval each
 * time. So while such objects are common, the JVM gets a far shorter interval, and most of its
 * samples are dropped before they cost a walk. JDK 11 has further faults, which that makes worse.
 */
#ifndef SUREFOOT_AGENT_ALLOCATION_PACE_H
#define SUREFOOT_AGENT_ALLOCATION_PACE_H

#include <jvmti.h>
#include <stdint.h>

jvmtiError allocation_pace_start(jvmtiEnv *jvmti, int jdk, uint64_t interval);
void allocation_pace_stop(jvmtiEnv *jvmti);

/* Call it as a thread starts. */
void allocation_pace_note_thread(void);

/* For each of the JVM's samples: the bytes that it stands for, or 0 if it is to be dropped. */
uint64_t allocation_pace_weigh(jvmtiEnv *jvmti, uint64_t size);

#endif
