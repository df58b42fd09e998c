/* The front door of call_trace.h. */
#include "api/codes.h"
#include "api/setup.h"
#include "hotspot/thread.h"
#include "safe/hints.h"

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

/* The walker calls a compiler or service thread non-Java while it has no Java frames. To the JVM's
 * function it is a Java thread, which contains its JNIEnv, and clients show -8 as an error. */
SF_RARE static bool is_env_of_this_thread(const JNIEnv *env)
{
    sf_range thread = {sf_current_thread_address(), (uintptr_t)sf_vm.thread.size};
    return thread.begin && sf_range_has(thread, (uintptr_t)env);
}

static jint walk_into(const ASGCT_CallTrace *trace, jint depth, void *ucontext)
{
    ASGCT_CallFrame *frames = trace->frames;
    surefoot_stack stack = {.frames = (surefoot_frame *)frames,
                            .capacity = depth > 0 ? (uint32_t)depth : 0,
                            .kind_filter = SUREFOOT_THREAD_JAVA};
    sf_walk_facts facts;
    surefoot_end end = sf_walk(&stack, ucontext, SF_METHOD_IDS, &facts);
    if (stack.kind == SUREFOOT_THREAD_NEW)
        return ASGST_NO_JAVA_FRAME;
    if (facts.has_exited)
        return ASGST_THREAD_EXIT;
    if (stack.kind == SUREFOOT_THREAD_NON_JAVA)
        return is_env_of_this_thread(trace->env_id) ? ASGST_NO_JAVA_FRAME : ASGST_THREAD_EXIT;
    for (uint32_t i = 0; i < stack.count; i++)
        frames[i].lineno = lineno_of(&stack.frames[i]);
    return sf_count_or_code(&stack, end, &facts, false);
}

SF_HOT void surefoot_get_call_trace(ASGCT_CallTrace *trace, jint depth, void *ucontext)
{
    if (!trace->env_id)
        trace->num_frames = ASGST_THREAD_EXIT;
    else if (!sf_is_ready(SF_READY_WITH_IDS))
        trace->num_frames = ASGST_NO_CLASS_LOAD;
    else
        trace->num_frames = walk_into(trace, depth, ucontext);
}

SF_HOT __attribute__((alias("surefoot_get_call_trace"))) void
AsyncGetCallTrace(ASGCT_CallTrace *trace, jint depth, void *ucontext);
