/* The front door of call_trace.h. */
#include "api/codes.h"
#include "api/setup.h"

#include <surefoot/call_trace.h>

/* The walker writes straight into the caller's frames, whose first half is then rewritten. */
_Static_assert(offsetof(surefoot_frame, address) == offsetof(ASGCT_CallFrame, method_id), "method");
_Static_assert(sizeof(surefoot_frame) == sizeof(ASGCT_CallFrame), "frame size");

static jint lineno_of(const surefoot_frame *frame)
{
    enum { NATIVE_METHOD = -3, UNKNOWN = -1, UNDER_CONSTRUCTION = 0 };
    if (frame->bci != SUREFOOT_NO_BCI)
        return frame->bci;
    if (frame->type == SUREFOOT_FRAME_NATIVE_METHOD)
        return NATIVE_METHOD;
    return frame->level == 0 ? UNDER_CONSTRUCTION : UNKNOWN;
}

static jint walk_into(ASGCT_CallFrame *frames, jint depth, void *ucontext)
{
    surefoot_stack stack = {.frames = (surefoot_frame *)frames,
                            .capacity = depth > 0 ? (uint32_t)depth : 0,
                            .kind_filter = SUREFOOT_THREAD_JAVA};
    sf_walk_facts facts;
    surefoot_end end = sf_walk(&stack, ucontext, SF_METHOD_IDS, &facts);
    if (stack.kind == SUREFOOT_THREAD_NEW)
        return ASGST_NO_JAVA_FRAME;
    if (stack.kind == SUREFOOT_THREAD_NON_JAVA || facts.has_exited)
        return ASGST_THREAD_EXIT;
    for (uint32_t i = 0; i < stack.count; i++)
        frames[i].lineno = lineno_of(&stack.frames[i]);
    return sf_count_or_code(&stack, end, &facts, false);
}

void surefoot_get_call_trace(ASGCT_CallTrace *trace, jint depth, void *ucontext)
{
    if (!trace->env_id)
        trace->num_frames = ASGST_THREAD_EXIT;
    else if (!sf_is_ready(SF_READY_WITH_IDS))
        trace->num_frames = ASGST_NO_CLASS_LOAD;
    else
        trace->num_frames = walk_into(trace->frames, depth, ucontext);
}

__attribute__((alias("surefoot_get_call_trace"))) void
AsyncGetCallTrace(ASGCT_CallTrace *trace, jint depth, void *ucontext);
