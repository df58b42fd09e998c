/* Measures the waits for monitors and for the locks of java.util.concurrent. */
#ifndef SUREFOOT_AGENT_LOCKS_H
#define SUREFOOT_AGENT_LOCKS_H

#include <jvmti.h>

#include "common/options.h"

/* Both are for a thread of the JVM. The first does nothing unless the options ask for it, and if it
 * returns false, it has told the user why. */
bool locks_start(jvmtiEnv *jvmti, JNIEnv *jni, const struct options *options);
void locks_stop(JNIEnv *jni);

/* Tells the user if waits have been missed. Any thread may call it. */
void locks_own_up(void);

void JNICALL on_monitor_wanted(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject monitor);
void JNICALL on_monitor_entered(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject monitor);

#endif
