/* The JVM that the agent lives in, and a session as that JVM has to hear of it. The functions may
 * be called from threads that the JVM does not know. Calls must not overlap, or follow VMDeath.
 * Every function that returns false has told the user why. */
#ifndef SUREFOOT_AGENT_HOST_H
#define SUREFOOT_AGENT_HOST_H

#include <jvmti.h>

#include "agent/session.h"

/* Call it once, from Agent_OnLoad or Agent_OnAttach, with callbacks for the start and the end of
 * the JVM and of its threads. */
bool host_subscribe(JavaVM *vm, const jvmtiEventCallbacks *callbacks);

/* Only its strings count. It may be asked for at any time after that. */
const struct jfr_settings *host_description(void);

/* Whether this JVM and this machine can sample what the options ask for. */
bool host_can_sample(const struct options *options);

/* Prepares the walker if need be, and starts a session. It fills in the request's `jvm`. Returns 0
 * or an exit status, which is that of a wrong call if the JVM is refused. */
int host_start_session(struct session_request request);

/* As session_stop(). Unless the JVM is ending, it also takes back what was asked of that. */
bool host_stop_session(bool is_jvm_ending);

/* Runs `work` as a thread of the JVM, unless that refuses. This one may be called at any time. */
void host_visit(void (*work)(jvmtiEnv *jvmti, void *argument), void *argument);

#endif
