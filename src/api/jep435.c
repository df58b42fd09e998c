/* The front door of profile.h. */
#include "api/codes.h"
#include "api/setup.h"
#include "safe/hints.h"

#include <surefoot/profile.h>

/* The walker writes straight into the caller's frames, and the kinds pass through. */
#define SAME_PLACE(ours, theirs)                                                                   \
    _Static_assert(offsetof(surefoot_frame, ours) == offsetof(ASGST_CallFrame, theirs), #ours)
SAME_PLACE(level, java_frame.comp_level);
SAME_PLACE(bci, java_frame.bci);
SAME_PLACE(address, java_frame.method_id);
SAME_PLACE(address, non_java_frame.pc);
_Static_assert(sizeof(surefoot_frame) == sizeof(ASGST_CallFrame), "frame size");

int surefoot_init(JavaVM *vm)
{
    return sf_setup(vm, SF_READY_WITH_IDS);
}

/* The kinds of thread that both the filter and the options let through. Never 0. */
static uint32_t kinds_to_walk(uint8_t filter, uint32_t options)
{
    enum { NO_KIND = 1 << 8 };
    uint32_t kinds = ASGST_JAVA_TRACE;
    if (options & ASGST_INCLUDE_NON_JAVA_THREADS)
        kinds |= ASGST_CPP_TRACE;
    if (options & ASGST_WALK_DURING_UNSAFE_STATES)
        kinds |= ASGST_NEW_THREAD_TRACE;
    return (filter ? kinds & filter : kinds) | NO_KIND;
}

static jint code_of_rejection(const surefoot_stack *stack, uint8_t filter)
{
    if (filter && !(filter & stack->kind))
        return ASGST_WRONG_KIND;
    if (stack->kind == ASGST_JAVA_TRACE)
        return ASGST_WRONG_STATE;
    return stack->kind == ASGST_CPP_TRACE ? ASGST_THREAD_NOT_JAVA : ASGST_NO_JAVA_FRAME;
}

SF_HOT void AsyncGetStackTrace(ASGST_CallTrace *trace, jint depth, void *ucontext, uint32_t options)
{
    trace->frame_info = NULL;
    if (!sf_is_ready(SF_READY_WITH_IDS)) {
        trace->num_frames = ASGST_NO_CLASS_LOAD;
        return;
    }
    surefoot_stack stack = {.frames = (surefoot_frame *)trace->frames,
                            .capacity = depth > 0 ? (uint32_t)depth : 0,
                            .kind_filter = kinds_to_walk(trace->kind, options),
                            .state_filter = (uint32_t)trace->state,
                            .state = -1};
    unsigned how = SF_METHOD_IDS | SUREFOOT_THREAD_STATE |
                   (options & ASGST_INCLUDE_C_FRAMES ? SUREFOOT_C_FRAMES : 0) |
                   (options & ASGST_WALK_SAME_THREAD ? 0 : SF_EITHER_THREAD);
    sf_walk_facts facts;
    surefoot_end end = sf_walk(&stack, ucontext, how, &facts);
    if (end == SUREFOOT_END_NO_THREAD) {
        trace->num_frames = ASGST_NO_THREAD;
        return;
    }
    jint result = end == SUREFOOT_END_FILTERED
                      ? code_of_rejection(&stack, trace->kind)
                      : sf_count_or_code(&stack, end, &facts, how & SUREFOOT_C_FRAMES);
    trace->num_frames = facts.has_exited && result != ASGST_WRONG_KIND ? ASGST_THREAD_EXIT : result;
    bool is_unusable = stack.kind == ASGST_CPP_TRACE && result == ASGST_UNKNOWN_NOT_JAVA;
    trace->kind = is_unusable ? ASGST_UNKNOWN_TRACE : (uint8_t)stack.kind;
    trace->state = stack.state;
}
