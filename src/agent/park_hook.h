/* JVMTI has no event for a thread that parks, so a function of ours takes the place of the native
 * method Unsafe.park(). Both functions are for a thread of the JVM, and must not overlap. */
#ifndef SUREFOOT_AGENT_PARK_HOOK_H
#define SUREFOOT_AGENT_PARK_HOOK_H

#include <jni.h>
#include <stdbool.h>
#include <stdint.h>

/* Is called after each park. A thread that parked before the removal may call it at any time. */
typedef void (*park_listener)(JNIEnv *jni, uint64_t start_ns);

bool park_hook_install(JNIEnv *jni, park_listener listener);
void park_hook_remove(JNIEnv *jni);

/* For any thread, between those two: false if another agent has taken the place since. */
bool park_hook_is_in_place(void);

#endif
