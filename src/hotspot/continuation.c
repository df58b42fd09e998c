#include "hotspot/continuation.h"

#include "arch/continuation_code.h"
#include "hotspot/code_cache.h"
#include "hotspot/heap.h"
#include "hotspot/members.h"

#include <jvmti.h>

enum { MAX_NESTING = 64 };

sf_continuation_layout sf_continuations;

static sf_class thread_class = {.name = "java/lang/Thread"};
static sf_class virtual_class = {.name = "java/lang/VirtualThread"};
static sf_class continuation_class = {.name = "jdk/internal/vm/Continuation"};
static sf_class chunk_class = {.name = "jdk/internal/vm/StackChunk"};

static sf_member innermost = {.class = &thread_class, .name = "cont"};
static sf_member own = {.class = &virtual_class, .name = "cont"};
static sf_member state = {.class = &virtual_class, .name = "state"};
static sf_member outer = {.class = &continuation_class, .name = "parent"};
static sf_member tail = {.class = &continuation_class, .name = "tail"};
static sf_member is_mounted = {.class = &continuation_class, .name = "mounted"};
static sf_member older = {.class = &chunk_class, .name = "parent"};
static sf_member size = {.class = &chunk_class, .name = "size"};
static sf_member top = {.class = &chunk_class, .name = "sp"};
static sf_member bottom = {.class = &chunk_class, .name = "bottom"};

/* The first updates of JDK 21 have this in place of `bottom`. */
static sf_member arguments = {.class = &chunk_class, .name = "argsize"};

void sf_continuations_locate(void)
{
    if (!sf_has_member_layout())
        return;
    sf_reader reader = {0};
    sf_blob stubs;
    sf_continuation_layout found = {
        .enter = sf_class_method(&reader, &continuation_class, "enterSpecial"),
        .yield = sf_class_method(&reader, &continuation_class, "doYield")};
    if (sf_stub_find(&reader, SF_STUB_CONTINUATION, &stubs))
        found.newest_entry = sf_find_entry_load(&reader, stubs.code).offset;
    found.preemption = sf_find_preemption_field(sf_code_cache_of_vm.interpreter);
    if (found.enter && found.yield && found.newest_entry &&
        found.newest_entry < (uint32_t)sf_vm.thread.size)
        sf_continuations = found;
    sf_reader_close(&reader);
}

uintptr_t sf_entry_from(sf_reader *reader, const sf_thread *thread, uintptr_t sp)
{
    if (!sf_continuations.newest_entry || !thread->is_java)
        return 0;
    uintptr_t field = thread->address + sf_continuations.newest_entry;
    bool is_own = thread->address == sf_current_thread_address();
    uintptr_t entry = is_own ? sf_word_at(field) : sf_read_word(reader, field);
    for (int i = 0; entry && entry < sp && i < MAX_NESTING; i++)
        entry = sf_read_word(reader, entry + SF_ENTRY_PARENT);
    return entry >= sp && sf_range_has(thread->stack, entry) ? entry : 0;
}

bool sf_is_preempted(sf_reader *reader, const sf_thread *thread)
{
    return sf_continuations.preemption &&
           sf_read_word(reader, thread->address + sf_continuations.preemption);
}

/* The entry's own reference may be one that the collector has yet to mend. The carrier has a list
 * of the same continuations, which gets a new one before its entry is made: so they are counted
 * from the outermost. */
uintptr_t sf_continuation_at(sf_reader *reader, const sf_thread *thread, uintptr_t entry)
{
    uintptr_t carrier = sf_heap_handle(reader, thread->address + sf_vm.thread.object);
    uintptr_t found = sf_object_in(reader, carrier, &innermost);
    uintptr_t ahead = found;
    for (int i = 0; entry && i < MAX_NESTING; i++) {
        entry = sf_read_word(reader, entry + SF_ENTRY_PARENT);
        if (!ahead)
            return 0;
        ahead = sf_object_in(reader, ahead, &outer);
    }
    for (int i = 0; ahead && i < MAX_NESTING; i++) {
        ahead = sf_object_in(reader, ahead, &outer);
        found = sf_object_in(reader, found, &outer);
    }
    return sf_is_instance(reader, found, &continuation_class) ? found : 0;
}

bool sf_is_virtual_thread(sf_reader *reader, uintptr_t object)
{
    return sf_is_instance(reader, object, &virtual_class);
}

/* JDK 21 makes the carrier the current thread while a virtual one is about to yield, or sets a
 * timer. The carrier's continuation still leads to it. */
static uintptr_t owner_of_continuation(sf_reader *reader, uintptr_t carrier)
{
    static sf_class body_class = {.name = "java/lang/VirtualThread$VThreadContinuation$1"};
    static sf_member body = {.class = &continuation_class, .name = "target"};
    static sf_member owner = {.class = &body_class, .name = "val$vthread"};
    uintptr_t continuation = sf_object_in(reader, carrier, &innermost);
    return sf_object_in(reader, sf_object_in(reader, continuation, &body), &owner);
}

uintptr_t sf_mounted_thread(sf_reader *reader, uintptr_t carrier)
{
    if (!sf_continuations.newest_entry)
        return 0;
    uintptr_t thread = sf_heap_handle(reader, carrier + sf_vm.thread.mounted);
    if (!sf_is_virtual_thread(reader, thread))
        thread =
            owner_of_continuation(reader, sf_heap_handle(reader, carrier + sf_vm.thread.object));
    return sf_is_virtual_thread(reader, thread) ? thread : 0;
}

uintptr_t sf_unmounted_continuation(sf_reader *reader, uintptr_t virtual_thread)
{
    uintptr_t continuation = sf_object_in(reader, virtual_thread, &own);
    bool has_carrier = sf_number_in(reader, continuation, &is_mounted, 1);
    atomic_thread_fence(memory_order_acquire); /* it is frozen before the flag is cleared */
    return has_carrier ? 0 : continuation;
}

uintptr_t sf_first_chunk(sf_reader *reader, uintptr_t continuation)
{
    return sf_object_in(reader, continuation, &tail);
}

uintptr_t sf_next_chunk(sf_reader *reader, uintptr_t chunk)
{
    return sf_object_in(reader, chunk, &older);
}

/* The frames follow the object's fields. Its numbers count words from there. */
bool sf_chunk_open(sf_reader *reader, uintptr_t object, sf_chunk *chunk)
{
    if (!sf_is_instance(reader, object, &chunk_class))
        return false;
    uint32_t fields = (uint32_t)sf_read_int(reader, chunk_class.address + sf_vm.klass.layout);
    uintptr_t start = object + fields - fields % SF_WORD;
    int64_t words = sf_number_in(reader, object, &size, sizeof(int32_t));
    int64_t first = sf_number_in(reader, object, &top, sizeof(int32_t));
    int64_t last = sf_field_of(reader, object, &bottom)
                       ? sf_number_in(reader, object, &bottom, sizeof(int32_t))
                       : words - SF_LINKAGE_BYTES / SF_WORD -
                             sf_number_in(reader, object, &arguments, sizeof(int32_t));
    *chunk = (sf_chunk){start + (uintptr_t)(first < last ? first : last) * SF_WORD,
                        start + (uintptr_t)last * SF_WORD, start + (uintptr_t)words * SF_WORD};
    return first >= 0 && last >= 0 && last <= words;
}

/* The numbers are those of java.lang.VirtualThread, which has no constants at run time. Each state
 * of waiting follows one of the same meaning in which the thread is on its way there. */
int32_t sf_unmounted_state(sf_reader *reader, uintptr_t virtual_thread)
{
    enum { RUNNING = 2, TIMED_PARKING = 6, UNPARKED = 9, BLOCKING = 12, UNBLOCKED = 14 };
    enum { WAITING = 15, TIMED_WAITING = 17, TIMED_WAIT = 18, SUSPENDED = 1 << 8 };
    int64_t number = sf_number_in(reader, virtual_thread, &state, sizeof(int32_t)) & ~SUSPENDED;
    if (number < RUNNING || number > TIMED_WAIT)
        return 0;
    if (number >= BLOCKING && number < UNBLOCKED)
        return JVMTI_THREAD_STATE_ALIVE | JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER;
    if (number == RUNNING || (number >= UNPARKED && number < WAITING))
        return JVMTI_THREAD_STATE_ALIVE | JVMTI_THREAD_STATE_RUNNABLE;
    bool has_timeout = number >= (number < WAITING ? TIMED_PARKING : TIMED_WAITING);
    return JVMTI_THREAD_STATE_ALIVE | JVMTI_THREAD_STATE_WAITING |
           (number < WAITING ? JVMTI_THREAD_STATE_PARKED : JVMTI_THREAD_STATE_IN_OBJECT_WAIT) |
           (has_timeout ? JVMTI_THREAD_STATE_WAITING_WITH_TIMEOUT
                        : JVMTI_THREAD_STATE_WAITING_INDEFINITELY);
}
