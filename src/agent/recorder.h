/* Walks threads, and turns their stacks into entries of a recording. All but the first two
 * functions are signal-safe. */
#ifndef SUREFOOT_AGENT_RECORDER_H
#define SUREFOOT_AGENT_RECORDER_H

#include "agent/kernel_stacks.h"
#include "agent/workspace.h"
#include "surefoot/surefoot.h"

enum { WALK_OPTIONS = SUREFOOT_C_FRAMES | SUREFOOT_STOP_AT_JAVA_ROOT };

struct recorder {
    struct recording recording;
    uint32_t depth;
    unsigned options;             /* of its walks, beside WALK_OPTIONS */
    struct workspaces workspaces; /* private */
};

/* False with errno set. Call recorder_destroy() in either case, when no other call is under way. */
bool recorder_create(struct recorder *recorder, size_t memory_limit, uint32_t depth);
void recorder_destroy(struct recorder *recorder);

/* Without a ucontext, the JVM has called us: the stack then begins at its last Java frame, and the
 * recorder may wait a little for what it needs. */
struct interruption {
    const void *ucontext;
    const char *class_name;                    /* of the samples, or NULL */
    const struct kernel_stacks *kernel_stacks; /* NULL unless the signal stands for system time */
    uint32_t unseen; /* CPU samples of the time before it, which have no stack */
};

/* Walks the calling thread, and adds each of the samples that has an amount. It fills in their
 * thread, stack and class, and a time of 0. One that could not be added is left with no stack.
 * False if too many others do so at this moment. */
bool recorder_sample(struct recorder *recorder, const struct thread_tag *tag,
                     const struct interruption *place, struct recorded_sample *samples,
                     size_t count);

/* Fills in the tag of the virtual thread that `carrier` runs. False if there is none, or the
 * collector is moving it. */
bool tag_mounted_thread(surefoot_thread carrier, struct thread_tag *tag);

/* A thread that has walked itself, and stays where it is. */
struct held_thread {
    struct thread_tag tag;
    surefoot_stack stack;
    surefoot_end end;
    const char *labels; /* or NULL */
};

/* Fills in the thread and the stack of a sample, as far as there is room for them. */
struct recorded_sample recorder_adopt(struct recorder *recorder, struct generation *generation,
                                      const struct held_thread *thread);

/* The same, with the state, for what surefoot_walk_unmounted() has found. */
struct recorded_sample recorder_adopt_unmounted(struct recorder *recorder,
                                                struct generation *generation,
                                                const surefoot_unmounted *thread,
                                                const surefoot_stack *stack);

struct look {
    enum observer observer;
    bool is_repeat; /* the thread has not run since an earlier one, which filled in the sample */
    bool is_final;  /* set by the look: another would tell no more. Only such a repeat counts. */
};

/* Walks a thread without disturbing it, and fills in the thread, stack and state of `sample`.
 * Returns how the walk ended. Only one thread may call it as each observer. */
surefoot_end recorder_observe(struct recorder *recorder, struct generation *generation,
                              const struct thread_tag *tag, surefoot_thread thread,
                              struct recorded_sample *sample, struct look *look);

/* True for the results of recorder_observe() that leave `sample` alone. */
static inline bool found_no_stack(surefoot_end end)
{
    return end == SUREFOOT_END_NEEDS_CONTEXT || end == SUREFOOT_END_MOVED ||
           end == SUREFOOT_END_NO_THREAD || end == SUREFOOT_END_NOT_READY;
}

#endif
