/* Stacks come in slabs and are used again, so a thread's start costs no mapping: the kernel limits
 * those. A stack costs memory only once a signal has come on it. */
#include "crash/spare_stack.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "agent/arena.h"
#include "arch/machine.h"
#include "common/room.h"

enum { STACKS_IN_SLAB = 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t given_stack;
static bool has_key;
static char **unused;
static size_t unused_count, room;

static size_t stride(void)
{
    return roundup(SPARE_STACK_BYTES, (size_t)getpagesize());
}

/* Since Linux 6.13, a guard page needs no mapping of its own. */
static char *map_stacks(size_t count)
{
    enum { INSTALL_GUARD = 102 };
    char *memory = reserve_memory(count * stride());
    if (!memory)
        return NULL;
    madvise(memory, count * stride(), MADV_NOHUGEPAGE);
    for (size_t i = 0; i < count; i++)
        madvise(memory + i * stride(), 1, INSTALL_GUARD);
    return memory;
}

static void put_unused(char *stack)
{
    if (make_room(&unused, &room, unused_count + 1, sizeof *unused))
        unused[unused_count++] = stack;
}

static char *take_unused(void)
{
    pthread_mutex_lock(&lock);
    char *slab = unused_count ? NULL : map_stacks(STACKS_IN_SLAB);
    for (size_t i = 0; slab && i < STACKS_IN_SLAB; i++)
        put_unused(slab + i * stride());
    char *stack = unused_count ? unused[--unused_count] : NULL;
    pthread_mutex_unlock(&lock);
    return stack;
}

/* A library may have put its own in its place, or a handler of ours another spare one: nobody else
 * would choose our odd sizes. */
static void take_back(void *given)
{
    stack_t present;
    sigaltstack(NULL, &present);
    bool is_spare = present.ss_size == SPARE_STACK_BYTES || present.ss_size == STAND_IN_BYTES;
    if (is_spare && sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) != 0)
        return;
    pthread_mutex_lock(&lock);
    put_unused(given);
    if (is_spare && present.ss_sp != given)
        put_unused(present.ss_sp);
    pthread_mutex_unlock(&lock);
}

static void make_key(void)
{
    has_key = pthread_key_create(&given_stack, take_back) == 0;
}

void spare_stack_give(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    stack_t stack;
    if (!has_key || sigaltstack(NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE))
        return;
    char *memory = pthread_getspecific(given_stack);
    stack = (stack_t){.ss_sp = memory ? memory : take_unused(), .ss_size = SPARE_STACK_BYTES};
    if (stack.ss_sp && pthread_setspecific(given_stack, stack.ss_sp) == 0)
        sigaltstack(&stack, NULL);
}

/* A signal in the midst of it would begin the present stack anew. The handler's return restores the
 * mask, and the stack of the context. */
static bool change_in_handler(ucontext_t *context, stack_t stack)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    bool is_changed = sf_replace_signal_stack(&stack) == 0;
    if (is_changed)
        context->uc_stack = stack;
    else
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    return is_changed;
}

bool spare_stack_replace(ucontext_t *context)
{
    stack_t stack = {.ss_sp = map_stacks(1), .ss_size = STAND_IN_BYTES};
    return stack.ss_sp && change_in_handler(context, stack);
}

bool spare_stack_leave(ucontext_t *context)
{
    return context->uc_stack.ss_size == SPARE_STACK_BYTES &&
           change_in_handler(context, (stack_t){.ss_flags = SS_DISABLE});
}
