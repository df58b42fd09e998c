/* The only way that an attached agent has to discard code is to retransform its class. The JVM then
 * compiles again whatever is still hot. That takes a safepoint, so it has a thread of its own. */
#include "agent/recompile.h"

#include <libiberty/hashtab.h>
#include <pthread.h>
#include <string.h>

#include "agent/host.h"
#include "common/message.h"
#include "common/name_set.h"

enum { HOT_SAMPLES = 3 };

struct sampled_class {
    const char *name;
    uint64_t samples;
    bool is_done;
};

void recompiler_note(struct recompiler *recompiler, const char *class_name, uint32_t samples)
{
    if (!recompiler->classes && !(recompiler->classes = name_set_create()))
        return;
    struct sampled_class *class = name_set_find(recompiler->classes, class_name);
    class = class ? class : name_set_add(recompiler->classes, class_name, sizeof *class);
    if (class)
        class->samples += samples;
}

static bool is_wanted(jvmtiEnv *jvmti, jclass class, htab_t names)
{
    char *signature;
    jboolean is_modifiable = false;
    if ((*jvmti)->GetClassSignature(jvmti, class, &signature, NULL) != JVMTI_ERROR_NONE)
        return false;
    signature[strlen(signature) - 1] = '\0'; /* "Ljava/lang/String;" */
    if (signature[0] == 'L' && name_set_find(names, signature + 1))
        (*jvmti)->IsModifiableClass(jvmti, class, &is_modifiable);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
    return is_modifiable;
}

static void retransform(jvmtiEnv *jvmti, void *names)
{
    jint count = 0, wanted = 0;
    jclass *classes = NULL;
    jvmtiError error =
        (*jvmti)->AddCapabilities(jvmti, &(jvmtiCapabilities){.can_retransform_classes = 1});
    if (!error)
        error = (*jvmti)->GetLoadedClasses(jvmti, &count, &classes);
    for (jint i = 0; i < count; i++)
        if (is_wanted(jvmti, classes[i], names))
            classes[wanted++] = classes[i];
    if (wanted)
        error = (*jvmti)->RetransformClasses(jvmti, wanted, classes);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)classes);
    if (error && error != JVMTI_ERROR_WRONG_PHASE)
        complain("the JVM would not compile its hot code again (JVMTI error %d)", (int)error);
}

static void *run_retransform(void *names)
{
    host_visit(retransform, names);
    htab_delete(names);
    return NULL;
}

static int add_if_newly_hot(void **slot, void *names)
{
    struct sampled_class *class = *slot;
    if (!class->is_done && class->samples >= HOT_SAMPLES)
        class->is_done = name_set_add(names, class->name, sizeof class->name) != NULL;
    return true;
}

void recompiler_run(struct recompiler *recompiler)
{
    htab_t names = recompiler->classes ? name_set_create() : NULL;
    if (!names)
        return;
    htab_traverse_noresize(recompiler->classes, add_if_newly_hot, names);
    pthread_t thread; /* it inherits the session's mask, which blocks every signal */
    if (htab_elements(names) && pthread_create(&thread, NULL, run_retransform, names) == 0)
        pthread_detach(thread);
    else
        htab_delete(names);
}

void recompiler_clear(struct recompiler *recompiler)
{
    if (recompiler->classes)
        htab_delete(recompiler->classes);
    recompiler->classes = NULL;
}
