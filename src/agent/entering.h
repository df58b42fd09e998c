/* Enters a walk into a generation. Names are copied at once: only while a method is on the stack
 * can it not be unloaded. Signal-safe. */
#ifndef SUREFOOT_AGENT_ENTERING_H
#define SUREFOOT_AGENT_ENTERING_H

#include "agent/workspace.h"

/* One stack on its way into a generation. */
struct entering {
    struct generation *generation;
    struct workspace *workspace;
    bool is_own_stack;
    size_t kernel_depth;
    size_t skipped; /* innermost frames of the walk */
    bool is_pinned;
};

/* The walk's frames are those of the workspace. 0 if the arena is full. */
entry_id intern_stack(const struct entering *to, const surefoot_stack *walk, surefoot_end end);

static inline bool is_gap_of_java(const surefoot_frame *frame)
{
    return frame->type == SUREFOOT_FRAME_GAP && frame->stamp == SUREFOOT_GAP_OF_JAVA;
}

#endif
