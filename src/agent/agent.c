/* The life of the agent, in four steps:
 *
 *   load      checks everything that can be checked, so that a mistake stops the JVM at once
 *   VMInit    starts the recording. By then the walker is ready, and all agents have their signals.
 *   VMDeath   stops it, and makes any report. It comes at a normal end, System.exit() and SIGTERM.
 *   exit      gives the status, which decides whether the output may replace an older one
 *
 * From VMInit on, or from its load into a running JVM, the agent also takes commands. */
#include <errno.h>

#include "agent/control.h"
#include "agent/host.h"
#include "agent/own_recording.h"
#include "common/message.h"
#include "surefoot/surefoot.h"

static bool is_loaded;
static enum own_plan plan = OWN_NOTHING;

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)jvmti, (void)jni, (void)thread;
    control_listen(); /* without a socket, the recording is still worth having */
    if (plan == OWN_RECORDING)
        control_start_prepared();
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti, (void)jni;
    control_shut_down();
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *text, void *reserved)
{
    (void)reserved;
    if (is_loaded) {
        complain("the agent is given twice: look in the command and in JAVA_TOOL_OPTIONS");
        return JNI_ERR;
    }
    plan = own_recording_prepare(text);
    /* The walker subscribes first, so it is ready by the time our VMInit comes. */
    is_loaded = (plan == OWN_NOTHING || (plan == OWN_RECORDING && surefoot_init_native(vm) == 0)) &&
                host_subscribe(vm, on_vm_init, on_vm_death);
    return is_loaded ? JNI_OK : JNI_ERR;
}

/* The command gives no options, and takes a positive result for the errno of the socket. With
 * options, as from jcmd, the agent records as it would from the JVM's start. */
JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *text, void *reserved)
{
    (void)reserved;
    is_loaded = is_loaded || host_subscribe(vm, on_vm_init, on_vm_death);
    if (!is_loaded)
        return JNI_ERR;
    int error = control_listen();
    if (!text || !*text)
        return error;
    if (error == EADDRINUSE)
        complain("this JVM has another copy of the agent: use 'surefoot start'");
    return error != EADDRINUSE && control_start_own(text) ? JNI_OK : JNI_ERR;
}
