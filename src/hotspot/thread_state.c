#include "hotspot/thread_state.h"

#include "frames.h"
#include "hotspot/flags.h"

#include <jvmti.h>

static struct {
    int32_t holder, status, interrupted; /* offsets of Java fields, or SF_ABSENT */
    bool narrow, coloured;               /* how references are stored */
    bool moves_concurrently;
} heap;

/* The jfieldID of an instance field is its offset above two tag bits. A debug build sets the lower
 * of them, and mixes in a hash. */
static int32_t field_offset(JNIEnv *env, const char *class_name, const char *name, const char *type)
{
    jclass class = (*env)->FindClass(env, class_name);
    jfieldID id = class ? (*env)->GetFieldID(env, class, name, type) : NULL;
    (*env)->ExceptionClear(env);
    return id && (uintptr_t)id % 2 == 0 ? (int32_t)((uintptr_t)id >> 2) : SF_ABSENT;
}

bool sf_thread_state_locate(JNIEnv *env, int jdk)
{
#define THREAD "java/lang/Thread"
#define HOLDER THREAD "$FieldHolder"
    bool has_holder = jdk >= 19;
    bool has_interrupted = sf_vm.os_thread_interrupted == SF_ABSENT;
    heap.holder = has_holder ? field_offset(env, THREAD, "holder", "L" HOLDER ";") : SF_ABSENT;
    heap.status = field_offset(env, has_holder ? HOLDER : THREAD, "threadStatus", "I");
    heap.interrupted = has_interrupted ? field_offset(env, THREAD, "interrupted", "Z") : SF_ABSENT;
    heap.narrow = sf_flag_is_on("UseCompressedOops", false);
    bool zgc = sf_flag_is_on("UseZGC", false);
    heap.coloured = zgc && sf_flag_is_on("ZGenerational", jdk >= 24);
    heap.moves_concurrently = zgc || sf_flag_is_on("UseShenandoahGC", false);
    return heap.status != SF_ABSENT && has_holder == (heap.holder != SF_ABSENT) &&
           has_interrupted == (heap.interrupted != SF_ABSENT);
}

/* Objects stay put while a thread runs Java code, unless the collector is concurrent. Saying so
 * spares a running thread the system calls of a guarded read. */
static uint64_t read_heap(sf_reader *reader, uintptr_t address, unsigned width, bool stays_put)
{
    if (!stays_put)
        return sf_read(reader, address, width);
    return width == 1 ? *(const volatile uint8_t *)address : sf_word_at(address);
}

static uintptr_t thread_object(sf_reader *reader, const sf_thread *thread, bool stays_put)
{
    uintptr_t object = sf_read_word(reader, thread->address + sf_vm.thread.object);
    if (object && sf_vm.thread.object_is_handle)
        object = read_heap(reader, object, SF_WORD, stays_put);
    return heap.coloured ? sf_zgc_address(object) : object;
}

static uintptr_t read_reference(sf_reader *reader, uintptr_t field)
{
    uintptr_t value = sf_read(reader, field, heap.narrow ? sizeof(uint32_t) : SF_WORD);
    if (heap.narrow && value)
        return sf_word_at(sf_vm.narrow_oop.base) + (value << sf_int_at(sf_vm.narrow_oop.shift));
    return heap.coloured ? sf_zgc_address(value) : value;
}

/* A collector may have moved the object, so only a status that a waiting thread can have counts. */
static int32_t waiting_status(sf_reader *reader, uintptr_t object)
{
    enum {
        WAITING = JVMTI_THREAD_STATE_ALIVE | JVMTI_THREAD_STATE_WAITING,
        FOR_EVER = WAITING | JVMTI_THREAD_STATE_WAITING_INDEFINITELY,
        FOR_A_TIME = WAITING | JVMTI_THREAD_STATE_WAITING_WITH_TIMEOUT,
    };
    if (heap.holder != SF_ABSENT)
        object = read_reference(reader, object + (uintptr_t)heap.holder);
    int32_t status = sf_read_int(reader, object + (uintptr_t)heap.status);
    switch (status) {
    case JVMTI_THREAD_STATE_ALIVE | JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER:
    case FOR_A_TIME | JVMTI_THREAD_STATE_SLEEPING:
    case FOR_A_TIME | JVMTI_THREAD_STATE_IN_OBJECT_WAIT:
    case FOR_A_TIME | JVMTI_THREAD_STATE_PARKED:
    case FOR_EVER | JVMTI_THREAD_STATE_IN_OBJECT_WAIT:
    case FOR_EVER | JVMTI_THREAD_STATE_PARKED:
        return status;
    default:
        return JVMTI_THREAD_STATE_ALIVE | JVMTI_THREAD_STATE_RUNNABLE;
    }
}

static bool is_interrupted(sf_reader *reader, const sf_thread *thread, bool stays_put)
{
    if (heap.interrupted != SF_ABSENT) {
        uintptr_t object = thread_object(reader, thread, stays_put);
        return object && read_heap(reader, object + (uintptr_t)heap.interrupted, 1, stays_put) == 1;
    }
    uintptr_t os_thread = sf_read_word(reader, thread->address + sf_vm.thread.os_thread);
    return os_thread && read_heap(reader, os_thread + sf_vm.os_thread_interrupted, 1, stays_put);
}

int32_t sf_thread_jvmti_state(sf_reader *reader, const sf_thread *thread, bool is_current)
{
    if (thread->has_exited)
        return JVMTI_THREAD_STATE_TERMINATED;
    bool in_java = thread->state == sf_vm.state.in_java;
    int32_t state = JVMTI_THREAD_STATE_ALIVE | JVMTI_THREAD_STATE_RUNNABLE;
    if (thread->state == sf_vm.state.in_native)
        state |= JVMTI_THREAD_STATE_IN_NATIVE;
    else if (!in_java)
        state = waiting_status(reader, thread_object(reader, thread, false));
    bool stays_put = is_current && in_java && !heap.moves_concurrently;
    return is_interrupted(reader, thread, stays_put) ? state | JVMTI_THREAD_STATE_INTERRUPTED
                                                     : state;
}
