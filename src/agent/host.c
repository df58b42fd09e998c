/* A thread of ours joins the JVM only for the moment that it needs JVMTI, so the program's list of
 * threads stays as it was. */
#include "agent/host.h"

#include <stdlib.h>

#include "agent/allocations.h"
#include "agent/handler.h"
#include "agent/java_threads.h"
#include "agent/locks.h"
#include "api/setup.h"
#include "common/message.h"
#include "common/perf_event.h"
#include "surefoot/surefoot.h"

static JavaVM *java_vm;
static jvmtiEnv *jvmti;
static struct jfr_settings jvm;

static const char *property(const char *name)
{
    char *value;
    return (*jvmti)->GetSystemProperty(jvmti, name, &value) == JVMTI_ERROR_NONE ? value : "";
}

static bool enable(jvmtiEvent event)
{
    return (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL) == JVMTI_ERROR_NONE;
}

bool host_subscribe(JavaVM *vm, const jvmtiEventCallbacks *callbacks)
{
    jvmtiEventCallbacks all = *callbacks;
    all.SampledObjectAlloc = on_sampled_object;
    all.MonitorContendedEnter = on_monitor_wanted;
    all.MonitorContendedEntered = on_monitor_entered;
    if (!sf_get_jvmti(vm, &jvmti) ||
        (*jvmti)->SetEventCallbacks(jvmti, &all, sizeof all) != JVMTI_ERROR_NONE ||
        !enable(JVMTI_EVENT_VM_INIT) || !enable(JVMTI_EVENT_VM_DEATH) ||
        !enable(JVMTI_EVENT_THREAD_START) || !enable(JVMTI_EVENT_THREAD_END))
        return complain("this JVM does not offer JVMTI's events");
    java_vm = vm;
    jvm = (struct jfr_settings){.jvm_name = property("java.vm.name"),
                                .jvm_version = property("java.vm.version"),
                                .java_arguments = property("sun.java.command")};
    handler_note_blocked_signals();
    return true;
}

const struct jfr_settings *host_description(void)
{
    return &jvm;
}

struct visit {
    JNIEnv *jni; /* NULL if the JVM refused the thread */
    bool has_joined;
};

static struct visit begin_visit(void)
{
    struct visit visit = {0};
    JavaVMAttachArgs thread = {JNI_VERSION_1_6, "surefoot-listen", NULL};
    if ((*java_vm)->GetEnv(java_vm, (void **)&visit.jni, JNI_VERSION_1_6) != JNI_OK)
        visit.has_joined = (*java_vm)->AttachCurrentThreadAsDaemon(java_vm, (void **)&visit.jni,
                                                                   &thread) == JNI_OK;
    return visit;
}

static void end_visit(struct visit visit)
{
    if (visit.has_joined)
        (*java_vm)->DetachCurrentThread(java_vm);
}

void host_visit(void (*work)(jvmtiEnv *jvmti, void *argument), void *argument)
{
    struct visit visit = begin_visit();
    if (visit.jni)
        work(jvmti, argument);
    end_visit(visit);
}

bool host_can_sample(const struct options *options)
{
    return allocations_check(jvmti, options) && perf_events_check(options_events(options));
}

static void end_events(JNIEnv *jni)
{
    allocations_stop(jvmti, jni);
    locks_stop(jni);
}

static int start_on(JNIEnv *jni, const struct session_request *request)
{
    if (surefoot_init_native(java_vm) != 0) {
        complain("this JVM is not profiled, because it was refused: %s", surefoot_refusal());
        return EXIT_WRONG_CALL;
    }
    if (!host_can_sample(request->options))
        return EXIT_WRONG_CALL;
    end_events(jni); /* the last stop may have found the heap full */
    if (!allocations_start(jvmti, request->options) || !locks_start(jvmti, jni, request->options) ||
        !session_start(request)) {
        end_events(jni);
        return EXIT_FAILURE;
    }
    follow_java_threads(jvmti, jni);
    return EXIT_SUCCESS;
}

int host_start_session(struct session_request request)
{
    struct visit visit = begin_visit();
    if (!visit.jni) {
        complain("the JVM takes no further thread: its heap may be full");
        return EXIT_FAILURE;
    }
    request.jvm = &jvm;
    int status = start_on(visit.jni, &request);
    end_visit(visit);
    return status;
}

bool host_stop_session(bool is_jvm_ending)
{
    unsigned of_jvm = 1U << JFR_ALLOC | 1U << JFR_LIVE | 1U << JFR_LOCK;
    bool needs_visit = !is_jvm_ending && options_events(session_status().options) & of_jvm;
    bool is_well = session_stop();
    locks_own_up();
    stop_following_java_threads();
    struct visit visit = needs_visit ? begin_visit() : (struct visit){0};
    if (visit.jni)
        end_events(visit.jni);
    end_visit(visit);
    return is_well;
}
