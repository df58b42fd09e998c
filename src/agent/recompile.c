/* The only way that an attached agent has to discard code is to retransform its class. The JVM then
 * compiles again whatever is still hot. That takes a safepoint, so it has a thread of its own. */
#include "agent/recompile.h"

#include <libiberty/hashtab.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "agent/host.h"
#include "common/message.h"

enum { HOT_SAMPLES = 3 };

struct sampled_class {
    uint64_t samples;
    bool is_done;
    char name[];
};

static hashval_t hash_class(const void *class)
{
    return htab_hash_string(((const struct sampled_class *)class)->name);
}

static int class_has_name(const void *class, const void *name)
{
    return strcmp(((const struct sampled_class *)class)->name, name) == 0;
}

void recompiler_note(struct recompiler *recompiler, const char *class_name, uint32_t samples)
{
    if (!recompiler->classes)
        recompiler->classes = htab_create_alloc(0, hash_class, class_has_name, free, calloc, free);
    hashval_t hash = htab_hash_string(class_name);
    void **slot = recompiler->classes
                      ? htab_find_slot_with_hash(recompiler->classes, class_name, hash, INSERT)
                      : NULL;
    if (slot && !*slot &&
        (*slot = calloc(1, sizeof(struct sampled_class) + strlen(class_name) + 1)))
        memcpy(((struct sampled_class *)*slot)->name, class_name, strlen(class_name));
    if (slot && *slot)
        ((struct sampled_class *)*slot)->samples += samples;
}

static bool is_wanted(jvmtiEnv *jvmti, jclass class, htab_t names)
{
    char *signature;
    jboolean is_modifiable = false;
    if ((*jvmti)->GetClassSignature(jvmti, class, &signature, NULL) != JVMTI_ERROR_NONE)
        return false;
    signature[strlen(signature) - 1] = '\0'; /* "Ljava/lang/String;" */
    if (signature[0] == 'L' && htab_find(names, signature + 1))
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
    if (class->is_done || class->samples < HOT_SAMPLES)
        return true;
    void **place = htab_find_slot(names, class->name, INSERT);
    class->is_done = place && (*place = strdup(class->name));
    return true;
}

void recompiler_run(struct recompiler *recompiler)
{
    htab_t names = recompiler->classes
                       ? htab_create_alloc(0, htab_hash_string, htab_eq_string, free, calloc, free)
                       : NULL;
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
