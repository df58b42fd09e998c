/* Tells the session what the JVM knows of its threads: their names, ids and records. */
#ifndef SUREFOOT_AGENT_JAVA_THREADS_H
#define SUREFOOT_AGENT_JAVA_THREADS_H

#include <jvmti.h>

/* Call the first just after a session has started, on a thread of the JVM in its live phase, and
 * the second after it has stopped. The two functions below act only in between. */
void follow_java_threads(jvmtiEnv *jvmti, JNIEnv *jni);
void stop_following_java_threads(void);

/* For JVMTI's ThreadStart and ThreadEnd. */
void introduce_current_thread(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread);
void settle_current_thread(void);

#endif
