/* What a walk reads unguarded while its thread holds off the collector, and only then. */
#include "hazards.h"

#include "hotspot/thread.h"

#include <jvmti.h>
#include <pthread.h>
#include <semaphore.h>

static sem_t described;

/* No pause is under way or due, so the JVM does not mind. */
static void enter_state(int32_t state)
{
    *(volatile int32_t *)(sf_current_thread_address() + sf_vm.thread.state) = state;
}

static long loads_of_walk(int32_t state)
{
    Result result;
    long before = guarded_loads;
    enter_state(state);
    walk(&result, NULL, SUREFOOT_UNCACHED);
    enter_state(sf_vm.state.in_native);
    long loads = guarded_loads - before;
    require_true(&result);
    return loads;
}

void pin_nmethods(void)
{
    static const uintptr_t another_thread = 1;
    loads_of_walk(sf_vm.state.in_native); /* the first looks for the built-in loaders */
    long in_native = loads_of_walk(sf_vm.state.in_native);
    long spared_in_java = in_native - loads_of_walk(sf_vm.state.in_java);
    long spared_in_vm = in_native - loads_of_walk(sf_vm.state.in_vm);
    sf_vm.code_lock_owner = (uintptr_t)&another_thread;
    long spared_while_locked = in_native - loads_of_walk(sf_vm.state.in_java);
    REPORT(spared_in_java), REPORT(spared_in_vm), REPORT(spared_while_locked);
}

/* Another handler has replaced ours, so a load that is not vouched for goes through the kernel. */
static long is_vouched_for(surefoot_frame frame, int32_t state, bool has_names)
{
    char buffer[NAMES_SIZE];
    surefoot_names names;
    long before = guarded_loads;
    enter_state(state);
    bool is_described = surefoot_describe(&frame, &names, buffer, sizeof buffer);
    enter_state(sf_vm.state.in_native);
    REQUIRE(is_described == has_names && !strcmp(names.name, has_names ? "inner" : ""));
    return guarded_loads > before;
}

static void JNICALL describe_with_signals_blocked(jvmtiEnv *env, JNIEnv *jni, void *frame)
{
    (void)env, (void)jni;
    char buffer[NAMES_SIZE];
    surefoot_names names;
    sigset_t mask;
    sigfillset(&mask);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    REQUIRE(surefoot_describe(frame, &names, buffer, sizeof buffer));
    pthread_sigmask(SIG_SETMASK, NULL, &mask);
    REQUIRE(sigismember(&mask, SIGSEGV) && sigismember(&mask, SIGBUS));
    sem_post(&described);
}

/* Such a thread is of a class that set-up has not met, so even its state takes a guarded read. */
void describe_on_agent_thread(void)
{
    JNIEnv *jni;
    jvmtiEnv *env;
    Result result;
    REQUIRE(!(*vm)->GetEnv(vm, (void **)&jni, JNI_VERSION_1_8));
    REQUIRE(!(*vm)->GetEnv(vm, (void **)&env, JVMTI_VERSION_1_0));
    jclass class = (*jni)->FindClass(jni, "java/lang/Thread");
    jobject thread =
        (*jni)->NewObject(jni, class, (*jni)->GetMethodID(jni, class, "<init>", "()V"));
    walk(&result, NULL, 0);
    sem_init(&described, 0, 0);
    REQUIRE(!(*env)->RunAgentThread(env, thread, describe_with_signals_blocked, &result.frames[1],
                                    JVMTI_THREAD_NORM_PRIORITY));
    long has_kept_mask = sem_wait(&described) == 0;
    REPORT(has_kept_mask);
}

void pin_methods(void)
{
    static const uintptr_t redefinitions = 1;
    Result result;
    walk(&result, NULL, 0);
    surefoot_frame frame = result.frames[1];
    surefoot_frame stale = frame;
    stale.stamp++;
    long in_java = is_vouched_for(frame, sf_vm.state.in_java, true);
    long in_native = is_vouched_for(frame, sf_vm.state.in_native, true);
    long if_stale = is_vouched_for(stale, sf_vm.state.in_java, false);
    sf_vm.unexported.redefinition_count = (uintptr_t)&redefinitions;
    long if_redefined = is_vouched_for(frame, sf_vm.state.in_java, true);
    REPORT(in_java), REPORT(in_native), REPORT(if_stale), REPORT(if_redefined);
}
