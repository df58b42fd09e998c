/* From a Method* to the frame that reports it, remembered so that names are hashed and jmethodIDs
 * looked up once. */
#ifndef SF_WALK_METHODS_H
#define SF_WALK_METHODS_H

#include "walk/source.h"

#include <surefoot/surefoot.h>

typedef struct {
    surefoot_frame frame; /* as an interpreted or native method, with no bci */
    sf_range code;
    uintptr_t holder;
    uint64_t number;
} sf_known_method;

/* Returns false if `address` is no method. */
bool sf_method_find(sf_source *source, uintptr_t address, sf_known_method *method);

/* A negative `bci` is unknown. Returns false if it lies beyond the method's code. */
static inline bool sf_frame_set_bci(surefoot_frame *frame, const sf_known_method *method,
                                    int64_t bci)
{
    frame->bci = bci < 0 ? SUREFOOT_NO_BCI : (uint16_t)bci;
    return bci < (int64_t)method->code.size;
}

#endif
