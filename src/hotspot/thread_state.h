/* A Java thread's state as JVMTI reports it. Most of it is kept in the java.lang.Thread object, as
 * are its name and its labels. */
#ifndef SF_HOTSPOT_THREAD_STATE_H
#define SF_HOTSPOT_THREAD_STATE_H

#include "hotspot/thread.h"

/* Finds the fields of java.lang.Thread. Not signal-safe. */
bool sf_thread_state_locate(JNIEnv *env, int jdk);

/* A set of JVMTI_THREAD_STATE_*. `stays_put` says that the caller holds off the collector. */
int32_t sf_thread_jvmti_state(sf_reader *reader, const sf_thread *thread, bool stays_put);

/* Both return a Java thread's id, and copy its name if that can be read. `size` is not 0. The first
 * takes a JavaThread, or the virtual thread on it, and gives 0 if that cannot be read now. */
int64_t sf_thread_name(sf_reader *reader, uintptr_t thread, bool is_mounted, char *name,
                       size_t size);
int64_t sf_thread_object_name(sf_reader *reader, uintptr_t object, char *name, size_t size);

/* Of the virtual thread on a JavaThread, or else its own. False if they cannot be read now. */
bool sf_thread_labels(sf_reader *reader, uintptr_t thread, char *text, size_t size);

#endif
