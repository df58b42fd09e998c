/* Takes the library from loaded to ready. */
#ifndef SF_API_SETUP_H
#define SF_API_SETUP_H

#include "safe/fault.h"

#include <jvmti.h>
#include <stdatomic.h>
#include <stdbool.h>

/* What walks may do so far. It only ever rises. */
typedef enum { SF_NOT_READY, SF_READY, SF_READY_WITH_IDS } sf_readiness;

extern __attribute__((visibility("hidden"))) _Atomic sf_readiness sf_setup_state;

static inline bool sf_is_ready(sf_readiness needed)
{
    return atomic_load_explicit(&sf_setup_state, memory_order_acquire) >= needed;
}

/* If it is set, it is called just before the walker's fault handler is installed, and only if that
 * is. A handler that it installs does not displace the walker's. */
extern void (*sf_setup_before_handler)(JavaVM *vm, sf_last_handler of_jvm);

/* As GetEnv, for the newest JVMTI that all our JDKs have. */
bool sf_get_jvmti(JavaVM *vm, jvmtiEnv **env);

/* While it is, a call of sf_setup could wait for its own thread. */
bool sf_setup_is_under_way(void);

/* Returns 0, or -1 if the JVM is refused. Not signal-safe. */
int sf_setup(JavaVM *vm, sf_readiness wanted);

int sf_jdk_version(jvmtiEnv *env);

#endif
