/* The life of the agent, in four steps:
 *
 *   load      checks everything that can be checked, so that a mistake stops the JVM at once
 *   VMInit    starts the recording. By then the walker is ready, and all agents have their signals.
 *   VMDeath   stops it, and makes any report. It comes at a normal end, System.exit() and SIGTERM.
 *   exit      gives the status, which decides whether the output may replace an older one
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "agent/java_threads.h"
#include "agent/session.h"
#include "agent/threads.h"
#include "common/message.h"
#include "report/load.h"
#include "report/output.h"
#include "report/part.h"

static char *option_text;
static struct options options;
static struct jfr_settings jvm;
static struct output output;
static struct part part;
static int recording = -1; /* its descriptor, unless it is a series of files */
static bool is_recording;

static bool open_recording(void)
{
    if (options_rotate(&options))
        return true;
    recording = options.parts ? part.fd : output_open_recording(&output);
    return recording >= 0;
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)thread;
    if (surefoot_refusal())
        complain("this JVM is not profiled, because it was refused");
    else
        is_recording = open_recording() && session_start(&options, &jvm, recording);
    if (is_recording)
        introduce_all_threads(jvmti, jni);
    else
        output_discard(&output);
}

static void JNICALL on_thread_end(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)jvmti, (void)jni, (void)thread;
    threads_settle_current();
}

static void on_process_exit(int status, void *is_whole)
{
    output_finish(&output, is_whole ? status : EXIT_FAILURE);
}

/* A .jfr file is finished as it is. To read it for a summary would take memory without limit. */
static bool write_output(void)
{
    if (output_is_recording(&output))
        return true;
    struct profile *profile = profile_load(recording, "the recording", &(struct selection){0});
    bool is_written = profile && output_write(&output, profile);
    profile_free(profile);
    return is_written;
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti, (void)jni;
    if (!is_recording)
        return;
    bool is_whole = session_stop();
    if (options.parts)
        part_finish(&part, is_whole);
    else if (options_rotate(&options))
        output_announce_series(&output);
    else if (write_output())
        on_exit(on_process_exit, is_whole ? &output : NULL);
}

static const char *property(jvmtiEnv *jvmti, const char *name)
{
    char *value;
    return (*jvmti)->GetSystemProperty(jvmti, name, &value) == JVMTI_ERROR_NONE ? value : "";
}

static bool subscribe(JavaVM *vm)
{
    static const jvmtiEvent events[] = {JVMTI_EVENT_VM_INIT, JVMTI_EVENT_THREAD_START,
                                        JVMTI_EVENT_THREAD_END, JVMTI_EVENT_VM_DEATH};
    jvmtiEventCallbacks callbacks = {.VMInit = on_vm_init,
                                     .ThreadStart = introduce_current_thread,
                                     .ThreadEnd = on_thread_end,
                                     .VMDeath = on_vm_death};
    jvmtiEnv *jvmti;
    bool ok = (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_0) == JNI_OK &&
              (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) == JVMTI_ERROR_NONE;
    for (size_t i = 0; ok && i < sizeof events / sizeof *events; i++)
        ok = (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, events[i], NULL) ==
             JVMTI_ERROR_NONE;
    if (!ok)
        return complain("this JVM does not offer JVMTI's events");
    jvm = (struct jfr_settings){.jvm_name = property(jvmti, "java.vm.name"),
                                .jvm_version = property(jvmti, "java.vm.version"),
                                .java_arguments = property(jvmti, "sun.java.command")};
    return true;
}

static bool read_options(const char *text)
{
    if (option_text)
        return complain("the agent is given twice: look in the command and in JAVA_TOOL_OPTIONS");
    option_text = strdup(text ? text : "");
    if (!option_text)
        return complain("out of memory");
    options = default_options;
    return options_parse_agent(&options, option_text) && options_check(&options);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *text, void *reserved)
{
    (void)reserved;
    if (!read_options(text))
        return JNI_ERR;
    if (options.parts && !part_begin(&part, options.parts)) {
        /* This JVM inherited the option, perhaps from a daemon that outlived `surefoot record`.
         * Nobody can collect its profile, but that is no reason to keep it from running. */
        if (errno != ENOENT)
            complain("this JVM is not profiled: cannot write in '%s': %s", options.parts,
                     strerror(errno));
        return JNI_OK;
    }
    if (!options.parts && !output_prepare_for_recording(&output, &options))
        return JNI_ERR;
    if (output.name)
        options.file = output.path;
    session_prepare(&options);
    /* The walker subscribes first, so it is ready by the time our VMInit comes. */
    return surefoot_init_native(vm) == 0 && subscribe(vm) ? JNI_OK : JNI_ERR;
}
