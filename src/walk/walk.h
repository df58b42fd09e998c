/* The one walker behind every public interface. */
#ifndef SF_WALK_WALK_H
#define SF_WALK_WALK_H

#include <surefoot/surefoot.h>

/* Options beside those of enum surefoot_option. */
enum {
    SF_PUBLIC_OPTIONS = 0xffff,
    SF_METHOD_IDS = 1 << 16,    /* frames as JEP 435 has them */
    SF_EITHER_THREAD = 1 << 17, /* the caller if the context is its own, else another thread */
};

typedef struct {
    bool in_java, has_java_frames,
        has_exited;         /* the older interfaces choose their error by these */
    uintptr_t next_context; /* that of the innermost signal which the thread is handling, or 0 */
} sf_walk_facts;

/* Call it once, before the first walk. Not signal-safe. */
bool sf_walk_prepare(void);

/* As surefoot_walk and surefoot_walk_thread, for a JVM whose layout, code and threads have been
 * located. The results in `stack` must start as those of a walk that found nothing. */
surefoot_end sf_walk(surefoot_stack *stack, const void *ucontext, unsigned options,
                     sf_walk_facts *facts);
surefoot_end sf_walk_unhalted(surefoot_stack *stack, surefoot_thread handle, unsigned options);
surefoot_end sf_walk_unmounted(surefoot_stack *stack, surefoot_round *round);

#endif
