#include "hotspot/thread_state.h"

#include "hotspot/collector.h"
#include "hotspot/continuation.h"
#include "hotspot/heap.h"
#include "hotspot/labels.h"

#include <jvmti.h>

static struct {
    int32_t holder, status, interrupted, name, id, address; /* offsets, or SF_ABSENT */
} fields;

bool sf_thread_state_locate(JNIEnv *env, int jdk)
{
#define THREAD "java/lang/Thread"
#define HOLDER THREAD "$FieldHolder"
    bool has_holder = jdk >= 19;
    bool has_interrupted = sf_vm.os_thread_interrupted == SF_ABSENT;
    fields.holder = has_holder ? sf_java_field(env, THREAD, "holder", "L" HOLDER ";") : SF_ABSENT;
    fields.status = sf_java_field(env, has_holder ? HOLDER : THREAD, "threadStatus", "I");
    fields.interrupted =
        has_interrupted ? sf_java_field(env, THREAD, "interrupted", "Z") : SF_ABSENT;
    fields.name = sf_java_field(env, THREAD, "name", "Ljava/lang/String;");
    fields.id = sf_java_field(env, THREAD, "tid", "J");
    fields.address = sf_java_field(env, THREAD, "eetop", "J");
    return fields.status != SF_ABSENT && has_holder == (fields.holder != SF_ABSENT) &&
           has_interrupted == (fields.interrupted != SF_ABSENT);
}

/* An object that stays put needs no guarded read, nor its system calls. */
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
    return stays_put ? object : sf_collector_follow(reader, object);
}

/* A collector may have moved the object, so only a status that a waiting thread can have counts. */
SF_OWN_FRAME static int32_t waiting_status(sf_reader *reader, uintptr_t object)
{
    enum {
        WAITING = JVMTI_THREAD_STATE_ALIVE | JVMTI_THREAD_STATE_WAITING,
        FOR_EVER = WAITING | JVMTI_THREAD_STATE_WAITING_INDEFINITELY,
        FOR_A_TIME = WAITING | JVMTI_THREAD_STATE_WAITING_WITH_TIMEOUT,
    };
    if (fields.holder != SF_ABSENT)
        object = sf_heap_reference(reader, object + (uintptr_t)fields.holder);
    int32_t status = sf_read_int(reader, object + (uintptr_t)fields.status);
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

/* Its Thread, and the handle that leads to its object, then last for the whole call. */
static bool is_caller_in_native(const sf_thread *thread)
{
    return thread->state == sf_vm.state.in_native && thread->address == sf_current_thread_address();
}

/* A pause may take the object away. But the bytes around its flag are much the same in all threads,
 * and to have the kernel compare them takes one system call where a guarded read takes four. */
static bool is_caller_interrupted(sf_reader *reader, const sf_thread *thread)
{
    static _Atomic uint32_t usual;
    uintptr_t object = thread_object(reader, thread, true);
    if (!object)
        return false;
    unsigned byte = (unsigned)fields.interrupted % sizeof usual;
    uintptr_t address = object + (uintptr_t)fields.interrupted - byte;
    uint32_t bytes = atomic_load_explicit(&usual, memory_order_relaxed);
    if (!sf_kernel_finds(address, bytes)) {
        bytes = (uint32_t)sf_read_int(reader, address);
        atomic_store_explicit(&usual, bytes, memory_order_relaxed);
    }
    return (uint8_t)(bytes >> 8 * byte) == 1;
}

static bool is_interrupted(sf_reader *reader, const sf_thread *thread, bool stays_put)
{
    if (fields.interrupted == SF_ABSENT) {
        uintptr_t os_thread = sf_read_word(reader, thread->address + sf_vm.thread.os_thread);
        return os_thread && read_heap(reader, os_thread + sf_vm.os_thread_interrupted, 1,
                                      stays_put || is_caller_in_native(thread));
    }
    if (is_caller_in_native(thread) && !sf_collector_is_concurrent())
        return is_caller_interrupted(reader, thread);
    uintptr_t object = thread_object(reader, thread, stays_put);
    return object && read_heap(reader, object + (uintptr_t)fields.interrupted, 1, stays_put) == 1;
}

int32_t sf_thread_jvmti_state(sf_reader *reader, const sf_thread *thread, bool stays_put)
{
    if (thread->has_exited)
        return JVMTI_THREAD_STATE_TERMINATED;
    int32_t state = JVMTI_THREAD_STATE_ALIVE | JVMTI_THREAD_STATE_RUNNABLE;
    if (thread->state == sf_vm.state.in_native)
        state |= JVMTI_THREAD_STATE_IN_NATIVE;
    else if (thread->state != sf_vm.state.in_java)
        state = waiting_status(reader, thread_object(reader, thread, false));
    return is_interrupted(reader, thread, stays_put) ? state | JVMTI_THREAD_STATE_INTERRUPTED
                                                     : state;
}

int64_t sf_thread_object_name(sf_reader *reader, uintptr_t object, char *name, size_t size)
{
    uintptr_t field = object + (uintptr_t)fields.name;
    uintptr_t string = sf_heap_reference(reader, field);
    int64_t id = (int64_t)sf_read_word(reader, object + (uintptr_t)fields.id);
    bool is_copied = sf_heap_copy_string(reader, string, name, size);
    sf_reader_forget(reader);
    if (!is_copied || sf_heap_reference(reader, field) != string || reader->faults)
        *name = '\0';
    return id;
}

static uintptr_t named_object(sf_reader *reader, uintptr_t thread, bool is_mounted)
{
    if (is_mounted)
        return sf_mounted_thread(reader, thread);
    uintptr_t object = thread_object(reader, &(sf_thread){.address = thread}, false);
    return sf_read_word(reader, object + (uintptr_t)fields.address) == thread ? object : 0;
}

int64_t sf_thread_name(sf_reader *reader, uintptr_t thread, bool is_mounted, char *name,
                       size_t size)
{
    enum { TRIES = 3 };
    for (int i = 0; i < TRIES; i++) {
        uint64_t pauses = sf_collector_pauses();
        reader->faults = 0;
        uintptr_t object = pauses % 2 ? 0 : named_object(reader, thread, is_mounted);
        int64_t id = object ? sf_thread_object_name(reader, object, name, size) : 0;
        if (!object || (named_object(reader, thread, is_mounted) == object &&
                        sf_collector_pauses() == pauses && !reader->faults))
            return id;
    }
    return 0;
}

static uintptr_t current_object(sf_reader *reader, uintptr_t thread)
{
    uintptr_t mounted = named_object(reader, thread, true);
    return mounted ? mounted : named_object(reader, thread, false);
}

bool sf_thread_labels(sf_reader *reader, uintptr_t thread, char *text, size_t size)
{
    enum { TRIES = 3 };
    for (int i = 0; i < TRIES; i++) {
        uint64_t pauses = sf_collector_pauses();
        reader->faults = 0;
        if (pauses % 2)
            return false;
        /* A thread that the JVM is still attaching has no object. */
        uintptr_t object = current_object(reader, thread);
        if (sf_labels_of(reader, object, text, size) && current_object(reader, thread) == object &&
            sf_collector_pauses() == pauses && !reader->faults)
            return true;
    }
    return false;
}
