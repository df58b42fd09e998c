#include "agent/jvm_event.h"

#include <errno.h>
#include <string.h>

#include "agent/gate.h"
#include "agent/threads.h"

/* "Ljava/lang/String;" names "java/lang/String". An array's name is its signature. */
static const char *name_in(char *signature)
{
    if (!signature || *signature != 'L')
        return signature;
    signature[strlen(signature) - 1] = '\0';
    return signature + 1;
}

void jvm_event_record(jvmtiEnv *jvmti, jclass class, struct recorded_sample *samples, size_t count)
{
    int saved_errno = errno; /* a native method may be about to report it */
    char *signature = NULL;
    (*jvmti)->GetClassSignature(jvmti, class, &signature, NULL);
    struct recorder *recorder = gate_enter();
    if (recorder) {
        const struct thread_tag *tag = threads_current_tag();
        if (tag)
            recorder_sample(recorder, tag, &(struct interruption){.class_name = name_in(signature)},
                            samples, count);
        gate_leave();
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
    errno = saved_errno;
}
