/* Frames that the JVM has described, or that are linked by fp. */
#ifndef SF_ARCH_FULL_FRAME_H
#define SF_ARCH_FULL_FRAME_H

#include "frames.h"

static inline sf_rule sf_full_frame_rule(uint32_t frame_size)
{
    sf_place sp = sf_place_plus(sf_place_of(SF_SP), frame_size);
    return (sf_rule){.pc = sf_place_load(sf_place_plus(sp, SF_RETURN_PC_SLOT)),
                     .sp = sp,
                     .fp = sf_place_load(sf_place_plus(sp, SF_SAVED_FP_SLOT))};
}

/* For a frame that keeps its caller's fp at its own. */
static inline sf_rule sf_linked_frame_rule(void)
{
    sf_place sp = sf_place_plus(sf_place_of(SF_FP), -SF_SAVED_FP_SLOT);
    return (sf_rule){sf_place_load(sf_place_plus(sp, SF_RETURN_PC_SLOT)), sp,
                     sf_place_load(sf_place_of(SF_FP))};
}

/* Code that relies on its back chain may declare one size and use another. */
static inline sf_rule sf_full_stub_rule(uint32_t frame_size)
{
    return SF_HAS_BACK_CHAIN ? sf_linked_frame_rule() : sf_full_frame_rule(frame_size);
}

#endif
