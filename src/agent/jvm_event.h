/* Records what the JVM tells us of, on the thread that it happens to. */
#ifndef SUREFOOT_AGENT_JVM_EVENT_H
#define SUREFOOT_AGENT_JVM_EVENT_H

#include <jvmti.h>

#include "agent/recording.h"

/* As recorder_sample(), for samples of `class`, if a recording runs and wants this thread. */
void jvm_event_record(jvmtiEnv *jvmti, jclass class, struct recorded_sample *samples, size_t count);

#endif
