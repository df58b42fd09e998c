/* Records the stacks of other threads than the caller. All of it is signal-safe. */
#ifndef SUREFOOT_AGENT_OBSERVER_H
#define SUREFOOT_AGENT_OBSERVER_H

#include "agent/recorder.h"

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
