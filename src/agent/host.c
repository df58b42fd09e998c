/* A thread of ours joins the JVM only for the moment that it needs JVMTI, so the program's list of
 * threads stays as it was. */
#include "agent/host.h"

#include <stdlib.h>

#include "agent/handler.h"
#include "agent/java_threads.h"
#include "api/setup.h"
#include "common/message.h"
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
    if (!sf_get_jvmti(vm, &jvmti) ||
        (*jvmti)->SetEventCallbacks(jvmti, callbacks, sizeof *callbacks) != JVMTI_ERROR_NONE ||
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

static int start_on(JNIEnv *jni, const struct session_request *request)
{
    if (surefoot_init_native(java_vm) != 0) {
        complain("this JVM is not profiled, because it was refused: %s", surefoot_refusal());
        return EXIT_WRONG_CALL;
    }
    if (!session_start(request))
        return EXIT_FAILURE;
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
