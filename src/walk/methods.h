/* From a Method* to the frame that reports it, remembered so that names are hashed and jmethodIDs
 * looked up once. */
#ifndef SF_WALK_METHODS_H
#define SF_WALK_METHODS_H

#include "hotspot/layout.h"
#include "walk/source.h"

#include <surefoot/surefoot.h>

typedef struct {
    surefoot_frame frame; /* as an interpreted or native method, with no bci */
    sf_range code;
    uintptr_t holder;
    uint64_t number;
} sf_known_method;

/* Call it before a walk reads any method. */
static inline void sf_method_epoch_read(sf_source *source)
{
    if (sf_vm.unexported.redefinition_count) {
        source->redefinitions = (uint32_t)sf_word_at(sf_vm.unexported.redefinition_count);
        source->sees_redefinition = true;
    } else if (sf_vm.unexported.has_redefined) {
        source->sees_redefinition = !*(const volatile bool *)sf_vm.unexported.has_redefined;
    }
    source->method_epoch =
        atomic_load_explicit(&sf_class_epoch, memory_order_relaxed) + source->redefinitions;
    /* For both counts, or an old method could be remembered under the new epoch. */
    atomic_thread_fence(memory_order_acquire);
}

/* Notes what walks need to know of methods whose jmethodIDs were just made, while their memory is
 * warm. Not signal-safe. */
void sf_methods_catalogue(const jmethodID *ids, size_t count);

/* `is_cached` says that `method` holds an entry of this epoch, which only needs to be checked. */
bool sf_method_learn(sf_source *source, uintptr_t address, bool is_cached, sf_known_method *known);

/* Returns false if `address` is no method. */
static inline bool sf_method_find(sf_source *source, uintptr_t address, sf_known_method *method)
{
    uint32_t epoch = 0;
    bool is_cached =
        source->cache &&
        sf_cache_get(source->cache, sf_key(source, SF_KEY_METHOD, address), &epoch, method) &&
        epoch == source->method_epoch;
    return (is_cached && source->sees_redefinition) ||
           sf_method_learn(source, address, is_cached, method);
}

/* A negative `bci` is unknown. Returns false if it lies beyond the method's code. */
static inline bool sf_frame_set_bci(surefoot_frame *frame, const sf_known_method *method,
                                    int64_t bci)
{
    frame->bci = bci < 0 ? SUREFOOT_NO_BCI : (uint16_t)bci;
    return bci < (int64_t)method->code.size;
}

#endif
