/* The front door of surefoot.h. */
#include "api/setup.h"
#include "walk/describe.h"
#include "walk/walk.h"

int surefoot_init_native(JavaVM *vm)
{
    return sf_setup(vm, SF_READY);
}

surefoot_end surefoot_walk(surefoot_stack *stack, const void *ucontext, unsigned options)
{
    stack->count = 0;
    stack->kind = 0;
    stack->state = -1;
    stack->java_frames_whole = false;
    if (!sf_is_ready(SF_READY))
        return SUREFOOT_END_NOT_READY;
    sf_walk_facts facts;
    return sf_walk(stack, ucontext, options & SF_PUBLIC_OPTIONS, &facts);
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
        [SUREFOOT_END_CONTINUATION] = "virtual thread frames in the heap",
    };
    return (size_t)end < sizeof names / sizeof *names ? names[end] : "unknown";
}
