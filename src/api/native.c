/* The front door of surefoot.h. */
#include "api/setup.h"
#include "hotspot/labels.h"
#include "hotspot/thread.h"
#include "hotspot/thread_list.h"
#include "hotspot/thread_state.h"
#include "walk/describe.h"
#include "walk/walk.h"

#include <pthread.h>

int surefoot_init_native(JavaVM *vm)
{
    return sf_setup(vm, SF_READY);
}

static void clear_results(surefoot_stack *stack)
{
    stack->count = 0;
    stack->kind = 0;
    stack->state = -1;
    stack->java_frames_whole = false;
    stack->is_inlining_unknown = false;
    stack->is_virtual = false;
}

SF_HOT surefoot_end surefoot_walk(surefoot_stack *stack, const void *ucontext, unsigned options)
{
    clear_results(stack);
    if (!sf_is_ready(SF_READY))
        return SUREFOOT_END_NOT_READY;
    sf_walk_facts facts;
    return sf_walk(stack, ucontext, options & SF_PUBLIC_OPTIONS, &facts);
}

surefoot_thread surefoot_current_thread(void)
{
    return (surefoot_thread){.address = sf_is_ready(SF_READY) ? sf_current_thread_address() : 0,
                             .tid = sf_own_tid()};
}

static bool try_listing(sf_reader *reader, surefoot_thread *threads, size_t capacity, size_t *count)
{
    sf_thread_cursor cursor = sf_thread_list_open(reader);
    *count = 0;
    for (uintptr_t address; (address = sf_thread_list_next(reader, &cursor));) {
        int32_t tid = sf_thread_tid(reader, address);
        if (tid > 0 && *count < capacity)
            threads[*count] = (surefoot_thread){address, tid};
        *count += tid > 0;
    }
    return !sf_thread_list_was_replaced(&cursor);
}

SF_RARE size_t surefoot_list_threads(surefoot_thread *threads, size_t capacity)
{
    enum { TRIES = 4 };
    if (!sf_is_ready(SF_READY))
        return 0;
    sf_reader reader = {.own_stack = sf_current_stack()};
    size_t count = 0;
    for (int i = 0; i < TRIES && !try_listing(&reader, threads, capacity, &count); i++)
        continue;
    sf_reader_close(&reader);
    return count;
}

surefoot_end surefoot_walk_thread(surefoot_stack *stack, surefoot_thread thread, unsigned options)
{
    clear_results(stack);
    if (!sf_is_ready(SF_READY))
        return SUREFOOT_END_NOT_READY;
    if (thread.address && thread.address == sf_current_thread_address())
        return thread.tid == sf_own_tid() ? surefoot_walk(stack, NULL, options)
                                          : SUREFOOT_END_NO_THREAD;
    return sf_walk_unhalted(stack, thread, options & SF_PUBLIC_OPTIONS);
}

SF_RARE static int64_t name_thread(surefoot_thread thread, bool is_mounted, char *name, size_t size)
{
    if (size == 0)
        return 0;
    int64_t id = 0;
    if (sf_is_ready(SF_READY) && thread.address) {
        sf_reader reader = {.own_stack = sf_current_stack()};
        if (sf_thread_tid(&reader, thread.address) == thread.tid)
            id = sf_thread_name(&reader, thread.address, is_mounted, name, size);
        sf_reader_close(&reader);
    }
    if (!id)
        *name = '\0';
    return id;
}

int64_t surefoot_thread_name(surefoot_thread thread, char *name, size_t size)
{
    return name_thread(thread, false, name, size);
}

int64_t surefoot_virtual_thread_name(surefoot_thread carrier, char *name, size_t size)
{
    return name_thread(carrier, true, name, size);
}

SF_RARE bool surefoot_follow_labels(JNIEnv *env, jobject variable, jclass label_class)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    bool is_followed = sf_is_ready(SF_READY) && sf_labels_follow(env, variable, label_class);
    pthread_mutex_unlock(&lock);
    return is_followed;
}

SF_RARE static bool read_labels(surefoot_thread thread, char *text, size_t size)
{
    sf_reader reader = {.own_stack = sf_current_stack()};
    bool is_read = sf_thread_tid(&reader, thread.address) != thread.tid ||
                   sf_thread_labels(&reader, thread.address, text, size);
    sf_reader_close(&reader);
    if (!is_read)
        *text = '\0';
    return is_read;
}

bool surefoot_labels(surefoot_thread thread, char text[SUREFOOT_LABEL_BYTES])
{
    *text = '\0';
    return !sf_labels_are_followed() || !thread.address ||
           read_labels(thread, text, SUREFOOT_LABEL_BYTES);
}

surefoot_end surefoot_walk_unmounted(surefoot_stack *stack, surefoot_round *round)
{
    clear_results(stack);
    return sf_is_ready(SF_READY) ? sf_walk_unmounted(stack, round) : SUREFOOT_END_NOT_READY;
}

bool surefoot_describe(const surefoot_frame *frame, surefoot_names *names, char *buffer,
                       size_t size)
{
    *names = sf_no_names();
    return sf_is_ready(SF_READY) && sf_describe(frame, names, buffer, size);
}

const char *surefoot_end_name(surefoot_end end)
{
    static const char *const names[] = {
        [SUREFOOT_END_ROOT] = "root",
        [SUREFOOT_END_DEPTH] = "depth limit",
        [SUREFOOT_END_NOT_READY] = "not ready",
        [SUREFOOT_END_FILTERED] = "filtered",
        [SUREFOOT_END_NO_THREAD] = "no thread",
        [SUREFOOT_END_BAD_CONTEXT] = "bad context",
        [SUREFOOT_END_UNKNOWN_CODE] = "unknown code",
        [SUREFOOT_END_NO_UNWIND_RULE] = "no unwind rule",
        [SUREFOOT_END_BAD_FRAME] = "bad frame",
        [SUREFOOT_END_FAULT] = "unreadable memory",
        [SUREFOOT_END_CONTINUATION] = "virtual thread being moved",
        [SUREFOOT_END_NEEDS_CONTEXT] = "running thread",
        [SUREFOOT_END_MOVED] = "thread moved",
    };
    return (size_t)end < sizeof names / sizeof *names ? names[end] : "unknown";
}
