/* Tells the session what the JVM knows of its threads: their names, ids and records. */
#ifndef SUREFOOT_AGENT_JAVA_THREADS_H
#define SUREFOOT_AGENT_JAVA_THREADS_H

#include <jvmti.h>

/* Call the first just after a session has started and the second after it has stopped, on a thread
 * of the JVM in its live phase. The two events below are on only in between. */
void follow_java_threads(jvmtiEnv *jvmti, JNIEnv *jni);
void stop_following_java_threads(jvmtiEnv *jvmti);

/* For JVMTI's ThreadStart and ThreadEnd. */
void JNICALL introduce_current_thread(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread);
void JNICALL settle_current_thread(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread);

#endif
