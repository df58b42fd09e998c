#include "agent/specimen.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "hotspot/handles.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct specimen *_Atomic discarded;

static jweak make_witness(JNIEnv *jni)
{
    jobject garbage = (*jni)->NewByteArray(jni, 0);
    jweak witness = garbage ? (*jni)->NewWeakGlobalRef(jni, garbage) : NULL;
    (*jni)->DeleteLocalRef(jni, garbage);
    return witness;
}

struct specimen *specimen_take(JNIEnv *jni, jobject object, uint64_t size)
{
    enum { FREED_FOR_EACH = 2 };
    specimens_free_discarded(jni, FREED_FOR_EACH);
    struct specimen *specimen = (*jni)->ExceptionCheck(jni) ? NULL : malloc(sizeof *specimen);
    if (!specimen)
        return NULL;
    *specimen = (struct specimen){.object = (*jni)->NewWeakGlobalRef(jni, object), .size = size};
    specimen->witness = specimen->object ? make_witness(jni) : NULL;
    if (specimen->witness)
        return specimen;
    (*jni)->ExceptionClear(jni);
    specimen_free(jni, specimen);
    return NULL;
}

void specimen_free(JNIEnv *jni, struct specimen *specimen)
{
    if (specimen->object)
        (*jni)->DeleteWeakGlobalRef(jni, specimen->object);
    if (specimen->witness)
        (*jni)->DeleteWeakGlobalRef(jni, specimen->witness);
    free(specimen);
}

enum fate specimen_fate(const struct specimen *specimen)
{
    bool is_tested = sf_weak_is_cleared(specimen->witness);
    atomic_thread_fence(memory_order_acquire); /* the object must not be read earlier */
    return sf_weak_is_cleared(specimen->object) ? FATE_COLLECTED
           : is_tested                          ? FATE_ALIVE
                                                : FATE_UNTESTED;
}

void specimen_discard(struct specimen *specimen)
{
    pthread_mutex_lock(&lock);
    specimen->next = discarded;
    discarded = specimen;
    pthread_mutex_unlock(&lock);
}

void specimens_free_discarded(JNIEnv *jni, size_t most)
{
    for (; most > 0 && discarded; most--) {
        pthread_mutex_lock(&lock);
        struct specimen *specimen = discarded;
        if (specimen)
            discarded = specimen->next;
        pthread_mutex_unlock(&lock);
        if (specimen)
            specimen_free(jni, specimen);
    }
}
