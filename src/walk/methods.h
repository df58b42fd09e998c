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
    uint16_t number;
    bool is_lasting;        /* see hotspot/lasting.h */
    bool has_lasting_id;    /* plain loads may read the word behind it */
    uint32_t redefinitions; /* the count when it was learnt */
} sf_known_method;

/* In every supported JDK a jmethodID points to a word that is never freed, and that holds its
 * method's address for just as long as the method lives. */
static inline uintptr_t sf_method_of_id(uintptr_t id)
{
    return sf_word_at(id);
}

/* Whether `known` is still the method at `address`, whatever classes have come since. The source
 * must see redefinitions. */
static inline bool sf_outlives_epoch(const sf_source *source, uintptr_t address,
                                     const sf_known_method *known)
{
    return known->redefinitions == source->redefinitions &&
           (known->is_lasting ||
            (known->has_lasting_id && sf_method_of_id(known->frame.address) == address));
}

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

/* A hint that sf_method_find will follow. */
void sf_method_prefetch(const sf_source *source, uintptr_t address);

/* `is_of_epoch` says that `method` holds an entry of this epoch, which only needs to be checked. */
bool sf_method_learn(sf_source *source, uintptr_t address, bool is_of_epoch,
                     sf_known_method *known);

/* What the cache has, of whatever epoch. */
static inline bool sf_method_recall(const sf_source *source, uintptr_t address, uint32_t *epoch,
                                    sf_known_method *method)
{
    return source->cache && !(address >> SF_ADDRESS_BITS) &&
           sf_cache_get(source->cache, sf_key(source, SF_KEY_METHOD, address), epoch, method);
}

/* Returns false if `address` is no method. */
static inline bool sf_method_find(sf_source *source, uintptr_t address, sf_known_method *method)
{
    uint32_t epoch = 0;
    bool is_cached = sf_method_recall(source, address, &epoch, method);
    bool is_of_epoch = is_cached && epoch == source->method_epoch;
    return (is_cached && source->sees_redefinition &&
            (is_of_epoch || sf_outlives_epoch(source, address, method))) ||
           sf_method_learn(source, address, is_of_epoch, method);
}

/* A negative `bci` is unknown. Returns false if it lies beyond the method's code. */
static inline bool sf_frame_set_bci(surefoot_frame *frame, const sf_known_method *method,
                                    int64_t bci)
{
    frame->bci = bci < 0 ? SUREFOOT_NO_BCI : (uint16_t)bci;
    return bci < (int64_t)method->code.size;
}

#endif
