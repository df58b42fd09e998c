/* What comes before the first step and after the last, however the thread was found. */
#ifndef SF_WALK_START_H
#define SF_WALK_START_H

#include "hotspot/collector.h"
#include "hotspot/thread_state.h"
#include "walk/walk.h"
#include "walk/walker.h"

extern __attribute__((visibility("hidden"))) sf_cache *sf_frame_cache;

SF_INLINE void sf_walker_open(sf_walker *w, const surefoot_stack *stack, unsigned options)
{
    *w = (sf_walker){.first = stack->frames,
                     .next = stack->frames,
                     .end = stack->frames + stack->capacity,
                     .options = options,
                     .source = {.cache = options & SUREFOOT_UNCACHED ? NULL : sf_frame_cache,
                                .wants_ids = options & SF_METHOD_IDS}};
}

/* Fills in the thread's kind and state. */
SF_INLINE bool sf_passes_filters(sf_walker *w, surefoot_stack *stack)
{
    const sf_thread *thread = &w->thread;
    bool is_new = thread->state < sf_vm.state.in_native;
    stack->kind = !thread->is_java ? SUREFOOT_THREAD_NON_JAVA
                  : is_new         ? SUREFOOT_THREAD_NEW
                                   : SUREFOOT_THREAD_JAVA;
    if (stack->kind_filter && !(stack->kind_filter & stack->kind))
        return false;
    if (stack->kind != SUREFOOT_THREAD_JAVA ||
        !(stack->state_filter || w->options & SUREFOOT_THREAD_STATE))
        return true;
    stack->state = sf_thread_jvmti_state(&w->source.reader, thread, w->source.holds_off_collector);
    return !stack->state_filter || stack->state_filter & (uint32_t)stack->state;
}

static inline bool sf_is_in_java(const sf_thread *thread)
{
    return thread->state == sf_vm.state.in_java;
}

/* A pause waits for a thread that runs Java code. In any other state one may be under way. A thread
 * that is suspended there has an anchor. */
static inline bool sf_holds_off_collector(const sf_thread *caller)
{
    return sf_is_in_java(caller) && !sf_collector_is_concurrent() &&
           !(sf_vm.assumed.suspends_in_java && caller->anchor.sp);
}

static inline bool sf_has_java_frames(const sf_thread *thread)
{
    return sf_is_in_java(thread) || thread->anchor.sp;
}

/* As a call from C into Java returns, the thread is in the VM before it has its anchor back. */
static inline bool sf_may_have_java_frames(const sf_thread *thread)
{
    return sf_has_java_frames(thread) || thread->state == sf_vm.state.in_vm;
}

/* For a walk that got as far as its first step. */
SF_INLINE surefoot_end sf_walker_conclude(sf_walker *w, surefoot_stack *stack, surefoot_end end)
{
    stack->count = (uint32_t)(w->next - stack->frames);
    bool has_none =
        !sf_may_have_java_frames(&w->thread) && !(w->thread.is_java && w->met_generated_code);
    stack->java_frames_whole = end == SUREFOOT_END_ROOT || w->passed_java_root || has_none;
    stack->is_inlining_unknown = w->lacks_inlined_frames;
    stack->is_virtual =
        w->is_virtual || (end != SUREFOOT_END_ROOT && sf_stands_in_virtual_thread(w));
    if (!SF_UNLIKELY(w->lacks_java_frames))
        return end;
    stack->java_frames_whole = false;
    return end == SUREFOOT_END_ROOT ? SUREFOOT_END_CONTINUATION : end;
}

static inline uint64_t sf_hash_of_frames(const surefoot_stack *stack)
{
    const uint64_t *words = (const uint64_t *)stack->frames;
    uint64_t hash = stack->count;
    for (size_t i = 0; i < stack->count * sizeof *stack->frames / sizeof *words; i++)
        hash = sf_mix(hash, words[i]);
    return hash;
}

#endif
