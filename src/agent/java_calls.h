/* The native methods of surefoot.jar's class surefoot.Agent. */
#ifndef SUREFOOT_AGENT_JAVA_CALLS_H
#define SUREFOOT_AGENT_JAVA_CALLS_H

#include <jni.h>

/* It leaves an exception if the class lacks one of them. */
void java_calls_register(JNIEnv *jni, jclass class);

typedef void(JNICALL *java_binder)(JNIEnv *jni, jclass class);

/* Each class loader that has the jar may load a copy of the agent, and only one copy may work. This
 * gives the function `name` of the one that came first, or NULL. */
java_binder java_calls_first_binder(const char *name);

#endif
