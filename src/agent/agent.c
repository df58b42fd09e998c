/* The life of the agent, in four steps:
 *
 *   load      checks everything that can be checked, so that a mistake stops the JVM at once
 *   VMInit    starts the recording. By then the walker is ready, and all agents have their signals.
 *   VMDeath   stops it, and makes any report. It comes at a normal end, System.exit() and SIGTERM.
 *   exit      stands in for that, and gives the status, which decides if an older output is
 * replaced
 *
 * From VMInit on, or from its load into a running JVM, it also takes commands and reports crashes.
 */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "agent/allocation_pace.h"
#include "agent/control.h"
#include "agent/host.h"
#include "agent/java_calls.h"
#include "agent/java_threads.h"
#include "agent/listener.h"
#include "agent/own_recording.h"
#include "common/message.h"
#include "crash/failure.h"
#include "crash/spare_stack.h"
#include "crash/traps.h"
#include "crash/watch.h"
#include "hotspot/libjvm.h"

static bool is_loaded;
static enum own_plan plan = OWN_NOTHING;

static pid_t own_pid;

/* There is no VMDeath if main() ends with the heap full, or if C code calls exit(). */
static void at_exit(void)
{
    if (getpid() != own_pid || failure_has_begun())
        return;
    listener_withdraw();
    control_shut_down_soon();
}

/* Returns 0, or the errno of what it could not make. It tries a socket again every second. */
static int serve(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool is_serving;
    pthread_mutex_lock(&lock);
    int error = is_serving || listener_keep_up() >= 0 ? 0 : errno;
    if (!is_serving && control_begin() && watch_begin()) {
        is_serving = true;
        traps_arm();
        own_pid = getpid();
        atexit(at_exit);
    }
    error = is_serving ? error : errno;
    pthread_mutex_unlock(&lock);
    return error;
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)jvmti, (void)jni, (void)thread;
    spare_stack_give();
    serve(); /* without a socket, the recording is still worth having */
    if (plan == OWN_RECORDING)
        control_start_prepared();
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti, (void)jni;
    failure_hold_exit();
    listener_withdraw();
    control_shut_down();
}

static void JNICALL on_thread_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    spare_stack_give();
    allocation_pace_note_thread();
    introduce_current_thread(jvmti, jni, thread);
}

static void JNICALL on_thread_end(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)jvmti, (void)jni, (void)thread;
    settle_current_thread();
}

/* From here on, callbacks and signals lead into this library for good. */
static bool subscribe(JavaVM *vm)
{
    sf_library_hold(&is_loaded);
    return host_subscribe(vm, &(jvmtiEventCallbacks){.VMInit = on_vm_init,
                                                     .VMDeath = on_vm_death,
                                                     .ThreadStart = on_thread_start,
                                                     .ThreadEnd = on_thread_end});
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *text, void *reserved)
{
    (void)reserved;
    if (is_loaded) {
        complain("the agent is given twice: look in the command and in JAVA_TOOL_OPTIONS");
        return JNI_ERR;
    }
    sf_library_hold(&is_loaded); /* the next step may start a thread */
    plan = own_recording_prepare(text);
    /* The walker subscribes first, so it is ready by the time our VMInit comes. */
    is_loaded = plan != OWN_MISTAKE && (traps_set_with_walker(vm) || plan == OWN_NOTHING) &&
                subscribe(vm) &&
                (plan != OWN_RECORDING || host_can_sample(own_recording_options()));
    return is_loaded ? JNI_OK : JNI_ERR;
}

static bool load_late(JavaVM *vm)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!is_loaded && subscribe(vm)) {
        is_loaded = true;
        traps_set_with_walker(vm); /* whoever needs the walker hears of a refusal */
    }
    pthread_mutex_unlock(&lock);
    return is_loaded;
}

/* The command gives no options, and takes a positive result for the errno of the socket. With
 * options, as from jcmd, the agent records as it would from the JVM's start. */
JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *text, void *reserved)
{
    (void)reserved;
    if (!load_late(vm))
        return JNI_ERR;
    int error = serve();
    if (!text || !*text)
        return error;
    if (error == EADDRINUSE)
        complain("this JVM has another copy of the agent: use 'surefoot start'");
    return error != EADDRINUSE && control_start_own(text) == 0 ? JNI_OK : JNI_ERR;
}

static void JNICALL bind_jar(JNIEnv *jni, jclass class)
{
    JavaVM *vm;
    if ((*jni)->GetJavaVM(jni, &vm) != JNI_OK || !load_late(vm))
        return;
    surefoot_init_native(vm); /* a Java agent can call before our VMInit */
    serve();
    java_calls_register(jni, class);
}

JNIEXPORT void JNICALL Java_surefoot_Agent_bind(JNIEnv *jni, jclass class)
{
    java_binder first = is_loaded ? NULL : java_calls_first_binder(__func__);
    (first && first != Java_surefoot_Agent_bind ? first : bind_jar)(jni, class);
}
