/* The life of the agent, in four steps:
 *
 *   load      checks everything that can be checked, so that a mistake stops the JVM at once
 *   VMInit    starts sampling; before it, the walker is not ready
 *   VMDeath   stops, and writes the profile. It comes at a normal end, System.exit() and SIGTERM.
 *   exit      gives the status, which decides whether the profile may replace an older one
 */
#include <errno.h>
#include <jvmti.h>
#include <stdlib.h>
#include <string.h>

#include "agent/clocks.h"
#include "agent/export.h"
#include "agent/handler.h"
#include "agent/recorder.h"
#include "agent/signal_choice.h"
#include "agent/threads.h"
#include "common/message.h"
#include "report/output.h"
#include "report/part.h"
#include "surefoot/surefoot.h"

static char *option_text;
static struct options options;
static struct output output;
static struct part part;
static struct recording recording;
static bool is_sampling;
static uint64_t cpu_at_start_ns;

/* The signal is chosen only now, when the JVM and all its agents have taken theirs. */
static bool start_sampling(void)
{
    if (!options.signal)
        options.signal = choose_free_signal();
    if (!options.signal)
        return complain("this JVM is not profiled: no signal is free, so name one with 'signal'");
    cpu_at_start_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    handler_start(&recording, options.signal);
    return threads_start(&options) ||
           complain("cannot watch the threads in /proc/self/task: %s", strerror(errno));
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)jvmti, (void)jni, (void)thread;
    is_sampling = start_sampling();
}

static void JNICALL on_thread_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)jvmti, (void)jni, (void)thread;
    threads_add_current();
}

static void JNICALL on_thread_end(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)jvmti, (void)jni, (void)thread;
    threads_settle_current();
}

static struct profile_facts stop_sampling(void)
{
    handler_stop();
    struct profile_facts facts = {
        .interval_ns = options.interval_ns,
        .tick_ns = tick_ns(),
        .jvms = 1,
        .cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_at_start_ns,
    };
    recording.samples_between_ticks = threads_stop(&facts) / options.interval_ns;
    return facts;
}

static void on_process_exit(int status, void *unused)
{
    (void)unused;
    output_finish(&output, status);
}

static void write_output(const struct profile *profile)
{
    if (output_write(&output, profile))
        on_exit(on_process_exit, NULL);
}

static void write_profile(const struct profile_facts *facts)
{
    struct profile *profile = profile_new();
    if (profile)
        profile->facts = *facts;
    if (!profile || !export_recording(&recording, profile))
        complain("no profile was written: out of memory");
    else if (!options.parts)
        write_output(profile);
    else if (!part_finish(&part, profile) && errno != ENOENT) /* the command has left */
        complain("cannot write '%s': %s", part.path, strerror(errno));
    profile_free(profile);
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti, (void)jni;
    struct profile_facts facts = stop_sampling();
    if (surefoot_refusal())
        complain("no profile was written, because this JVM was refused");
    else if (is_sampling)
        write_profile(&facts);
    recorder_destroy(&recording);
}

static bool subscribe(JavaVM *vm)
{
    static const jvmtiEvent events[] = {JVMTI_EVENT_VM_INIT, JVMTI_EVENT_THREAD_START,
                                        JVMTI_EVENT_THREAD_END, JVMTI_EVENT_VM_DEATH};
    jvmtiEventCallbacks callbacks = {.VMInit = on_vm_init,
                                     .ThreadStart = on_thread_start,
                                     .ThreadEnd = on_thread_end,
                                     .VMDeath = on_vm_death};
    jvmtiEnv *jvmti;
    bool ok = (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_0) == JNI_OK &&
              (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) == JVMTI_ERROR_NONE;
    for (size_t i = 0; ok && i < sizeof events / sizeof *events; i++)
        ok = (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, events[i], NULL) ==
             JVMTI_ERROR_NONE;
    return ok || complain("this JVM does not offer JVMTI's events");
}

static bool read_options(const char *text)
{
    if (option_text)
        return complain("the agent is given twice: look in the command and in JAVA_TOOL_OPTIONS");
    option_text = strdup(text ? text : "");
    if (!option_text)
        return complain("out of memory");
    options = default_options;
    return options_parse_agent(&options, option_text) && output_prepare(&output, options.file);
}

static bool prepare_sampling(JavaVM *vm)
{
    threads_prepare(&options);
    if (!recorder_create(&recording, options.memory_limit))
        return complain("cannot reserve memory for the profile: %s", strerror(errno));
    /* The walker subscribes first, so it is ready by the time our VMInit comes. */
    return surefoot_init_native(vm) == 0 && subscribe(vm);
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
    return prepare_sampling(vm) ? JNI_OK : JNI_ERR;
}
