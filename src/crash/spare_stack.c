/* Stacks come in slabs and are used again, so a thread's start costs no mapping: the kernel limits
 * those. A stack costs memory only once a signal has come on it. */
#include "crash/spare_stack.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "agent/table.h"
#include "machine.h"

enum { STACKS_IN_SLAB = 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char **unused;
static size_t unused_count, room;

static char *map_stacks(size_t count)
{
    char *memory = reserve_memory(count * SPARE_STACK_BYTES);
    if (memory)
        madvise(memory, count * SPARE_STACK_BYTES, MADV_NOHUGEPAGE);
    return memory;
}

static void put_unused(char *stack)
{
    if (unused_count == room) {
        char **grown = realloc(unused, (2 * room + STACKS_IN_SLAB) * sizeof *grown);
        if (!grown)
            return;
        unused = grown;
        room = 2 * room + STACKS_IN_SLAB;
    }
    unused[unused_count++] = stack;
}

static char *take_unused(void)
{
    pthread_mutex_lock(&lock);
    char *slab = unused_count ? NULL : map_stacks(STACKS_IN_SLAB);
    for (size_t i = 0; slab && i < STACKS_IN_SLAB; i++)
        put_unused(slab + i * SPARE_STACK_BYTES);
    char *stack = unused_count ? unused[--unused_count] : NULL;
    pthread_mutex_unlock(&lock);
    return stack;
}

void spare_stack_give(void)
{
    stack_t stack;
    if (sigaltstack(NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE))
        return;
    stack = (stack_t){.ss_sp = take_unused(), .ss_size = SPARE_STACK_BYTES};
    if (stack.ss_sp)
        sigaltstack(&stack, NULL);
}

/* Nobody else would choose our odd size. */
void spare_stack_take_back(void)
{
    stack_t stack;
    if (sigaltstack(NULL, &stack) != 0 || stack.ss_size != SPARE_STACK_BYTES ||
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) != 0)
        return;
    pthread_mutex_lock(&lock);
    put_unused(stack.ss_sp);
    pthread_mutex_unlock(&lock);
}

bool spare_stack_replace(ucontext_t *context)
{
    stack_t stack = {.ss_sp = map_stacks(1), .ss_size = SPARE_STACK_BYTES};
    if (!stack.ss_sp || sf_replace_signal_stack(&stack) != 0)
        return false;
    context->uc_stack = stack; /* which the kernel restores as the handler returns */
    return true;
}
