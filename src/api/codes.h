/* The two older interfaces give one number: a count of frames, or an error code. */
#ifndef SF_API_CODES_H
#define SF_API_CODES_H

#include "walk/walk.h"

#include <surefoot/profile.h>

static inline jint sf_count_or_code(const surefoot_stack *stack, surefoot_end end,
                                    const sf_walk_facts *facts, bool wants_c_frames)
{
    /* Of a thread with no Java frames, the C frames are the whole answer. */
    bool needs_c_root = wants_c_frames && !facts->has_java_frames;
    bool is_whole = needs_c_root ? end == SUREFOOT_END_ROOT : stack->java_frames_whole;
    if (is_whole || end == SUREFOOT_END_DEPTH)
        return (jint)stack->count;
    if (stack->count > 0)
        return facts->in_java ? ASGST_NOT_WALKABLE_JAVA : ASGST_NOT_WALKABLE_NOT_JAVA;
    if (end == SUREFOOT_END_FAULT)
        return ASGST_UNKNOWN_STATE;
    return facts->in_java ? ASGST_UNKNOWN_JAVA : ASGST_UNKNOWN_NOT_JAVA;
}

#endif
