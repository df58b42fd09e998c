/* Samples objects as they are allocated, by JVMTI's sampler, for `alloc` and `live`. Compiled code
 * stays as it is: only the slow path of an allocation looks at the sampler. */
#ifndef SUREFOOT_AGENT_ALLOCATIONS_H
#define SUREFOOT_AGENT_ALLOCATIONS_H

#include <jvmti.h>

#include "common/options.h"

/* Whether the JVM can give what the options ask for. If not, it has told the user why. */
bool allocations_check(jvmtiEnv *jvmti, const struct options *options);

/* Both are for a thread of the JVM. The first does nothing unless the options ask for it, and if it
 * returns false, it has told the user why. The second follows the end of the session. */
bool allocations_start(jvmtiEnv *jvmti, const struct options *options);
void allocations_stop(jvmtiEnv *jvmti, JNIEnv *jni);

void JNICALL on_sampled_object(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object,
                               jclass class, jlong size);

#endif
