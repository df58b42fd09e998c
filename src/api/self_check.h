/* Walks a stack whose answer is known, which tests what no table says about the JVM. */
#ifndef SF_API_SELF_CHECK_H
#define SF_API_SELF_CHECK_H

#include <jni.h>

/* Returns what went wrong, or NULL. Not signal-safe. */
const char *sf_self_check(JNIEnv *jni);

#endif
