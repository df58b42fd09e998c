#include "hotspot/thread.h"

#include "hotspot/thread_list.h"
#include "safe/hints.h"

#include <limits.h>
#include <pthread.h>

static struct {
    pthread_key_t key;
    int32_t key_slot;       /* where its value is, from the thread pointer; or 0 */
    uint32_t env_offset;    /* each JavaThread contains its JNIEnv */
    uintptr_t jni_table;    /* the first word of every JNIEnv */
    uintptr_t plain_vtable; /* that of the threads that run a program's own code */
} threads;

/* What is known of the other classes of threads spares their samples the system calls of a guarded
 * read. Each is a vtable, or 0. */
enum { KNOWN_CLASSES = 16, IS_JAVA_THREAD = 1 };
static _Atomic uintptr_t known_classes[KNOWN_CLASSES];

/* Its entry, or else an empty one, or else another's. */
static _Atomic uintptr_t *entry_of_class(uintptr_t vtable)
{
    _Atomic uintptr_t *entry = known_classes;
    for (uintptr_t known; entry < known_classes + KNOWN_CLASSES - 1; entry++)
        if (!(known = *entry) || (known & ~(uintptr_t)IS_JAVA_THREAD) == vtable)
            break;
    return entry;
}

static bool contains_env(sf_reader *reader, uintptr_t thread)
{
    return sf_read_word(reader, thread + threads.env_offset) == threads.jni_table;
}

static bool is_listed(sf_reader *reader, uintptr_t thread)
{
    sf_thread_cursor cursor = sf_thread_list_open(reader);
    for (uintptr_t listed; (listed = sf_thread_list_next(reader, &cursor));)
        if (listed == thread)
            return !sf_thread_list_was_replaced(&cursor);
    return false;
}

/* Only the JVM's list proves that a class is as large as a JavaThread. A thread that is being
 * destroyed has the vtable of a base class, but has left the list by then. */
static void note_java_classes(sf_reader *reader)
{
    sf_thread_cursor cursor = sf_thread_list_open(reader);
    for (uintptr_t thread; (thread = sf_thread_list_next(reader, &cursor));) {
        uintptr_t vtable = sf_read_word(reader, thread);
        if (vtable && *entry_of_class(vtable) == 0 && contains_env(reader, thread) &&
            is_listed(reader, thread))
            *entry_of_class(vtable) = vtable | IS_JAVA_THREAD;
    }
}

static sf_range stack_below(uintptr_t base, uintptr_t size)
{
    return base ? (sf_range){base - size, size} : (sf_range){0};
}

static sf_range read_stack(sf_reader *reader, uintptr_t thread)
{
    return stack_below(sf_read_word(reader, thread + sf_vm.thread.stack_base),
                       sf_read_word(reader, thread + sf_vm.thread.stack_size));
}

/* glibc keeps the first keys' values in the thread's own block, each after an odd serial number.
 * Reading there is faster than pthread_getspecific, which may also clear a value whose
 * pthread_setspecific it interrupts. */
static int32_t find_key_slot(uintptr_t value)
{
#ifdef __GLIBC__
    enum { KEYS_IN_BLOCK = 32, BLOCK_WORDS = 192 };
    const uintptr_t *block = (const uintptr_t *)pthread_self();
    for (uint32_t i = 1; threads.key < KEYS_IN_BLOCK && i < BLOCK_WORDS; i++)
        if (block[i] == value && block[i - 1] % 2)
            return (int32_t)((uintptr_t)&block[i] - sf_thread_pointer());
#else
    (void)value;
#endif
    return 0;
}

/* The oldest thread is main, or one that Java code started. The caller may be of another class:
 * agents are attached by the JVM's own listener thread. The list can change while it is read, so
 * two readings must agree. */
static uintptr_t find_plain_vtable(sf_reader *reader)
{
    enum { TRIES = 100 };
    uintptr_t vtable = 0;
    for (int i = 0; i < TRIES; i++) {
        uintptr_t again = sf_read_word(reader, sf_oldest_thread(reader));
        if (again && again == vtable)
            break;
        vtable = again;
    }
    return vtable;
}

bool sf_threads_locate(JNIEnv *env)
{
    for (pthread_key_t key = 0; key < PTHREAD_KEYS_MAX; key++) {
        sf_range thread = {(uintptr_t)pthread_getspecific(key), (uintptr_t)sf_vm.thread.size};
        /* A library may keep the JNIEnv itself under a key. */
        if (!sf_range_has(thread, (uintptr_t)env) || thread.begin == (uintptr_t)env)
            continue;
        threads.key = key;
        threads.key_slot = find_key_slot(thread.begin);
        threads.env_offset = (uint32_t)((uintptr_t)env - thread.begin);
        threads.jni_table = (uintptr_t)*env;
        sf_reader reader = {0};
        threads.plain_vtable = find_plain_vtable(&reader);
        note_java_classes(&reader);
        bool is_ours = sf_range_has(read_stack(&reader, thread.begin), (uintptr_t)&reader);
        sf_reader_close(&reader);
        return is_ours && threads.plain_vtable;
    }
    return false;
}

sf_anchor sf_anchor_read(sf_reader *reader, uintptr_t address)
{
    return (sf_anchor){.sp = sf_read_word(reader, address + sf_vm.anchor.sp),
                       .pc = sf_read_word(reader, address + sf_vm.anchor.pc),
                       .fp = sf_read_word(reader, address + sf_vm.anchor.fp)};
}

static void read_java_thread(sf_reader *reader, sf_thread *thread)
{
    uintptr_t at = thread->address;
    thread->is_java = true;
    thread->state = sf_read_int(reader, at + sf_vm.thread.state);
    atomic_thread_fence(memory_order_acquire); /* the JVM sets the anchor, then the state */
    thread->anchor = sf_anchor_read(reader, at + sf_vm.thread.anchor);
    thread->deoptimization = sf_read_word(reader, at + sf_vm.thread.deoptimization);
    if (sf_vm.thread.terminated != SF_ABSENT) {
        int32_t stage = sf_read_int(reader, at + sf_vm.thread.terminated);
        /* Daemon threads in native code are marked as the JVM ends, and keep their frames. */
        thread->has_exited = stage != sf_vm.state.not_terminated && stage != sf_vm.state.exiting &&
                             !thread->anchor.sp;
    }
}

/* Compiler and service threads are JavaThreads of other classes, and no table tells them from GC
 * threads. They count as Java threads just while they have Java frames. False for a thread that is
 * no JavaThread at all. */
static bool read_special_thread(sf_reader *reader, sf_thread *thread)
{
    if (!contains_env(reader, thread->address))
        return false;
    sf_thread as_java = *thread;
    read_java_thread(reader, &as_java);
    if (sf_range_has(as_java.stack, as_java.anchor.sp) || as_java.state == sf_vm.state.in_java)
        *thread = as_java;
    return true;
}

/* A thread frees its own Thread, and clears the key first. So the caller's can be read directly. */
uintptr_t sf_current_thread_address(void)
{
    return threads.key_slot ? sf_word_at(sf_thread_pointer() + (uintptr_t)threads.key_slot)
                            : (uintptr_t)pthread_getspecific(threads.key);
}

static sf_range own_stack(uintptr_t thread)
{
    return stack_below(sf_word_at(thread + sf_vm.thread.stack_base),
                       sf_word_at(thread + sf_vm.thread.stack_size));
}

sf_range sf_current_stack(void)
{
    uintptr_t address = sf_current_thread_address();
    return address ? own_stack(address) : (sf_range){0};
}

SF_HOT SF_OWN_FRAME static void read_own_special_thread(sf_reader *reader, sf_thread *thread)
{
    uintptr_t vtable = sf_word_at(thread->address);
    _Atomic uintptr_t *entry = entry_of_class(vtable);
    uintptr_t known = *entry;
    if (known != (vtable | IS_JAVA_THREAD))
        reader->window.size = 0;
    if (known == vtable)
        return;
    uint32_t faults = reader->faults;
    if (!read_special_thread(reader, thread) && reader->faults == faults && !known)
        atomic_compare_exchange_strong(entry, &known, vtable);
}

bool sf_thread_current(sf_reader *reader, sf_thread *thread)
{
    uintptr_t address = sf_current_thread_address();
    *thread = (sf_thread){.address = address};
    if (!address)
        return true;
    reader->own_stack = thread->stack = own_stack(address);
    reader->window = (sf_range){address, (uintptr_t)sf_vm.thread.size};
    uint32_t faults = reader->faults;
    if (SF_LIKELY(sf_word_at(address) == threads.plain_vtable))
        read_java_thread(reader, thread);
    else
        read_own_special_thread(reader, thread);
    return reader->faults == faults;
}

SF_RARE bool sf_thread_at(sf_reader *reader, uintptr_t address, sf_thread *thread)
{
    uint32_t faults = reader->faults;
    *thread = (sf_thread){.address = address, .stack = read_stack(reader, address)};
    if (sf_read_word(reader, address) == threads.plain_vtable)
        read_java_thread(reader, thread);
    else
        read_special_thread(reader, thread);
    return reader->faults == faults;
}

int32_t sf_thread_tid(sf_reader *reader, uintptr_t address)
{
    uintptr_t os_thread = sf_read_word(reader, address + sf_vm.thread.os_thread);
    return sf_read_int(reader, os_thread + sf_vm.os_thread_id);
}

SF_RARE bool sf_thread_with_stack(sf_reader *reader, uintptr_t sp, sf_thread *thread)
{
    /* The list can be replaced or cut while it is read, and then misses threads. */
    enum { TRIES = 3 };
    for (int i = 0; i < TRIES; i++) {
        sf_thread_cursor cursor = sf_thread_list_open(reader);
        /* The stack of a thread that has exited may have passed to a newer one. */
        for (uintptr_t address; (address = sf_thread_list_next(reader, &cursor));)
            if (sf_range_has(read_stack(reader, address), sp) &&
                sf_thread_at(reader, address, thread) && !thread->has_exited)
                return true;
    }
    return false;
}

/* A `frame` has its pc in the second word. Beside its fp is its sp as it was before any callee
 * extended the frame. With a back chain, JDKs differ in their order, but fp is the higher. */
static sf_anchor read_frame(sf_reader *reader, uintptr_t address)
{
    uintptr_t first = sf_read_word(reader, address + sf_vm.assumed.frame_fp);
    uintptr_t second = sf_read_word(reader, address + sf_vm.assumed.frame_fp + SF_WORD);
    bool has_sp_first = SF_HAS_BACK_CHAIN && first < second;
    return (sf_anchor){.pc = sf_read_word(reader, address + SF_WORD),
                       .sp = has_sp_first ? first : second,
                       .fp = has_sp_first ? second : first};
}

sf_deoptimization sf_deoptimization_read(sf_reader *reader, uintptr_t address)
{
    /* The array of elements is the last member. */
    return (sf_deoptimization){.elements = address + sf_vm.deoptimization.size -
                                           sf_vm.deoptimization.element_size,
                               .count = sf_read_int(reader, address + sf_vm.deoptimization.count),
                               .caller = read_frame(reader, address + sf_vm.deoptimization.caller)};
}

uintptr_t sf_deoptimization_method(sf_reader *reader, const sf_deoptimization *deoptimization,
                                   int32_t index, int32_t *bci)
{
    uintptr_t element =
        deoptimization->elements + (uintptr_t)index * (uintptr_t)sf_vm.deoptimization.element_size;
    *bci = sf_read_int(reader, element + sf_vm.deoptimization.bci);
    return sf_read_word(reader, element + sf_vm.deoptimization.method);
}
