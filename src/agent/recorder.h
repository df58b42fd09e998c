/* Walks the calling thread, and turns its stack into entries of a recording. All but the first two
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

#endif
