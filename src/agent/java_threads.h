/* Tells the session what the JVM knows of its threads: their names, ids and records. */
#ifndef SUREFOOT_AGENT_JAVA_THREADS_H
#define SUREFOOT_AGENT_JAVA_THREADS_H

#include <jvmti.h>

/* Call it just after a session has started, in the JVM's live phase. */
void introduce_all_threads(jvmtiEnv *jvmti, JNIEnv *jni);

/* For JVMTI's ThreadStart. */
void JNICALL introduce_current_thread(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread);

#endif
