#include "agent/allocation_pace.h"

#include <pthread.h>
#include <stdatomic.h>

#include "common/clocks.h"
#include "common/events.h"

enum { JVM_DEFAULT = 512 << 10, SHORT_INTERVAL = 32 << 10, LARGE_OBJECT = 32 << 10 };

/* Large objects are common if they can shift this many intervals in a window of samples. */
enum { WINDOW = 1024, TOLERATED = 16 };

static _Atomic uint64_t wanted, shortest; /* intervals */
static _Atomic uint64_t in_force;         /* 0 between recordings */
static atomic_uint samples;
static _Atomic uint64_t shifted_bytes;                   /* in this window */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for changes of the interval */

/* A thread's next sample was drawn at its start or its last sample, by the interval of that time.
 */
static pthread_key_t drawn_by;

jvmtiError allocation_pace_start(jvmtiEnv *jvmti, int jdk, uint64_t interval)
{
    static bool has_key;
    if (!has_key && pthread_key_create(&drawn_by, NULL) != 0)
        return JVMTI_ERROR_OUT_OF_MEMORY;
    has_key = true;
    wanted = interval;
    shortest = jdk >= 17 && jdk < 25 && interval > SHORT_INTERVAL ? SHORT_INTERVAL : interval;
    samples = 0;
    shifted_bytes = 0;
    in_force = shortest;
    return (*jvmti)->SetHeapSamplingInterval(jvmti, (jint)shortest);
}

void allocation_pace_stop(jvmtiEnv *jvmti)
{
    pthread_mutex_lock(&lock);
    in_force = 0;
    (*jvmti)->SetHeapSamplingInterval(jvmti, JVM_DEFAULT);
    pthread_mutex_unlock(&lock);
}

void allocation_pace_note_thread(void)
{
    uint64_t interval = in_force;
    if (interval)
        pthread_setspecific(drawn_by, (void *)interval);
}

/* The JVM call could wait at a safepoint, so nobody queues behind it. */
static void change_to(jvmtiEnv *jvmti, uint64_t interval)
{
    if (in_force == interval || pthread_mutex_trylock(&lock) != 0)
        return;
    if (in_force && (*jvmti)->SetHeapSamplingInterval(jvmti, (jint)interval) == JVMTI_ERROR_NONE)
        in_force = interval;
    pthread_mutex_unlock(&lock);
}

static void adapt(jvmtiEnv *jvmti, uint64_t size, uint64_t weight)
{
    uint64_t interval = wanted;
    if (size >= LARGE_OBJECT)
        shifted_bytes += size < interval ? weight : interval;
    bool are_common = shifted_bytes > TOLERATED * interval;
    bool ends_window = ++samples % WINDOW == 0;
    if (ends_window)
        shifted_bytes = 0;
    if (are_common || ends_window)
        change_to(jvmti, are_common ? shortest : interval);
}

uint64_t allocation_pace_weigh(jvmtiEnv *jvmti, uint64_t size)
{
    if (!in_force)
        return 0;
    uint64_t drawn = (uintptr_t)pthread_getspecific(drawn_by);
    allocation_pace_note_thread();
    uint64_t weight = allocation_weight(size, drawn ? drawn : JVM_DEFAULT);
    uint64_t full_weight = allocation_weight(size, wanted);
    if (weight < full_weight && random_part_of(full_weight) >= weight)
        return 0;
    weight = weight < full_weight ? full_weight : weight;
    if (shortest != wanted)
        adapt(jvmti, size, weight);
    return weight;
}
