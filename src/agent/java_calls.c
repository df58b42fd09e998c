/* Texts cross as bytes of UTF-8 that end in NUL, since a path in JNI's own encoding may name
 * another file. */
#include "agent/java_calls.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/control.h"
#include "agent/own_recording.h"
#include "common/agent_options.h"
#include "common/message.h"
#include "common/perf_event.h"
#include "surefoot/surefoot.h"

/* As surefoot.Agent has them. */
enum request { START, DUMP, STOP, REPORT, CHECK };

static int report(const char *recording, const char *file)
{
    int fd = open(recording, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        complain("cannot read '%s': %s", recording, strerror(errno));
        return EXIT_WRONG_CALL;
    }
    int status = own_recording_copy(fd, UINT64_MAX, file);
    close(fd);
    return status;
}

static int check(const char *text)
{
    struct options options = default_options;
    char *copy = strdup(text);
    bool is_good = copy && options_parse_agent(&options, copy) && options_check(&options) &&
                   perf_events_check(options_events(&options));
    free(copy);
    return is_good ? EXIT_SUCCESS : EXIT_WRONG_CALL;
}

/* REPORT has a second text after the first. */
static int obey(enum request request, const char *text)
{
    switch (request) {
    case START:
        return control_start_own(text);
    case DUMP:
        return control_dump(text);
    case STOP:
        return control_stop();
    case REPORT:
        return report(text, text + strlen(text) + 1);
    default:
        return check(text);
    }
}

static jint JNICALL call(JNIEnv *jni, jclass class, jint request, jbyteArray argument,
                         jbyteArray complaint)
{
    (void)class;
    jbyte *text = (*jni)->GetByteArrayElements(jni, argument, NULL);
    jbyte *words = text ? (*jni)->GetByteArrayElements(jni, complaint, NULL) : NULL;
    int status = EXIT_FAILURE;
    if (words) {
        message_capture((char *)words, (size_t)(*jni)->GetArrayLength(jni, complaint));
        status = obey(request, (const char *)text);
        message_end_capture();
        (*jni)->ReleaseByteArrayElements(jni, complaint, words, 0);
    }
    if (text)
        (*jni)->ReleaseByteArrayElements(jni, argument, text, JNI_ABORT);
    return status;
}

static jboolean JNICALL is_recording(JNIEnv *jni, jclass class)
{
    (void)jni, (void)class;
    return control_is_recording();
}

static jboolean JNICALL follow_labels(JNIEnv *jni, jclass class, jobject local, jclass label_class)
{
    (void)class;
    return surefoot_follow_labels(jni, local, label_class) ||
           complain("samples will have no labels: %s",
                    surefoot_refusal()
                        ? surefoot_refusal()
                        : "this collector hides them, or 64 class loaders have the jar");
}

void java_calls_register(JNIEnv *jni, jclass class)
{
    const JNINativeMethod methods[] = {
        {"call", "(I[B[B)I", call},
        {"isRecording", "()Z", is_recording},
        {"followLabels", "(Ljava/lang/ThreadLocal;Ljava/lang/Class;)Z", follow_labels}};
    (*jni)->RegisterNatives(jni, class, methods, sizeof methods / sizeof *methods);
}

static int note_first_agent(struct dl_phdr_info *library, size_t size, void *path)
{
    (void)size;
    if (!strstr(basename(library->dlpi_name), "surefoot-agent"))
        return 0;
    *(const char **)path = library->dlpi_name; /* the first is never unloaded */
    return 1;
}

java_binder java_calls_first_binder(const char *name)
{
    const char *path = NULL;
    dl_iterate_phdr(note_first_agent, &path);
    void *agent = path ? dlopen(path, RTLD_NOW | RTLD_NOLOAD) : NULL;
    return agent ? (java_binder)dlsym(agent, name) : NULL;
}
