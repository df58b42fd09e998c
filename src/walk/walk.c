/* Starts a walk: finds the thread, applies the filters and chooses the first frame. */
#include "walk/walk.h"

#include "hotspot/thread_state.h"
#include "walk/methods.h"
#include "walk/prefetch.h"
#include "walk/walker.h"

static sf_cache *cache;
static atomic_bool last_walk_learnt;

bool sf_walk_prepare(void)
{
    cache = sf_cache_create();
    return cache != NULL;
}

static uintptr_t context_word(const void *ucontext, size_t offset)
{
    return *(const uintptr_t *)((const char *)ucontext + offset);
}

/* Returns false if the context is of no thread that can be found. */
static bool find_thread(sf_walker *w, const void *ucontext, bool *is_current)
{
    sf_reader *reader = &w->source.reader;
    sf_thread_current(reader, &w->thread);
    *is_current = true;
    if (!ucontext || !(w->options & (SUREFOOT_OTHER_THREAD | SF_EITHER_THREAD)))
        return true;
    uintptr_t sp = context_word(ucontext, SF_CONTEXT_SP);
    if (sf_range_has(w->thread.stack, sp))
        return true;
    sf_thread other;
    if (sf_thread_with_stack(reader, sp, &other)) {
        w->thread = other;
        *is_current = false;
        return true;
    }
    /* A foreign thread has no known bounds, but its own context lies just above this call. */
    enum { NEARBY = 256 << 10 };
    return w->options & SF_EITHER_THREAD && !w->thread.address && sp - (uintptr_t)w < NEARBY;
}

/* Signal handlers and coroutines bring stacks of their own, so any readable address may be one. */
static bool is_stack_address(sf_walker *w, uintptr_t sp)
{
    uint32_t faults = w->source.reader.faults;
    sf_stack_word(w, sp);
    return w->source.reader.faults == faults;
}

static bool passes_filters(sf_walker *w, bool is_current, surefoot_stack *stack)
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
    stack->state = sf_thread_jvmti_state(&w->source.reader, thread, is_current);
    return !stack->state_filter || stack->state_filter & (uint32_t)stack->state;
}

static surefoot_end walk_thread(sf_walker *w, const void *ucontext)
{
    w->anchor = w->thread.anchor;
    w->context = (uintptr_t)ucontext;
    sf_anchor interrupted = {0};
    if (ucontext)
        interrupted = (sf_anchor){.pc = context_word(ucontext, SF_CONTEXT_PC),
                                  .sp = context_word(ucontext, SF_CONTEXT_SP),
                                  .fp = context_word(ucontext, SF_CONTEXT_FP)};
    sf_move_to(w, interrupted, SF_INTERRUPTED);
    sf_enter_stack(w, (uintptr_t)w);
    sf_enter_stack(w, w->sp);
    bool in_java = w->thread.state == sf_vm.state.in_java;
    /* In Java code an anchor is half set up, and the context is the better guide. */
    bool can_skip_c = w->anchor.sp && !in_java && !(w->options & SUREFOOT_C_FRAMES);
    if (ucontext && !can_skip_c)
        return is_stack_address(w, w->sp) ? sf_walker_run(w) : SUREFOOT_END_BAD_CONTEXT;
    if (!w->anchor.sp)
        return in_java ? SUREFOOT_END_BAD_CONTEXT : SUREFOOT_END_ROOT;
    int result = sf_step_to_anchor(w);
    return result == SF_GO_ON ? sf_walker_run(w) : (surefoot_end)result;
}

static surefoot_end walk(sf_walker *w, surefoot_stack *stack, const void *ucontext,
                         sf_walk_facts *facts)
{
    bool is_current;
    if (!find_thread(w, ucontext, &is_current))
        return SUREFOOT_END_NO_THREAD;
    bool in_java = w->thread.state == sf_vm.state.in_java;
    *facts = (sf_walk_facts){.in_java = in_java,
                             .has_java_frames = in_java || w->thread.anchor.sp,
                             .has_exited = w->thread.has_exited};
    if (!passes_filters(w, is_current, stack))
        return SUREFOOT_END_FILTERED;
    surefoot_end end = walk_thread(w, ucontext);
    stack->java_frames_whole =
        end == SUREFOOT_END_ROOT || w->passed_java_root || !facts->has_java_frames;
    return end;
}

surefoot_end sf_walk(surefoot_stack *stack, const void *ucontext, unsigned options,
                     sf_walk_facts *facts)
{
    sf_walker w = {.next = stack->frames,
                   .end = stack->frames + stack->capacity,
                   .options = options,
                   .source = {.cache = options & SUREFOOT_UNCACHED ? NULL : cache,
                              .wants_ids = options & SF_METHOD_IDS}};
    if (ucontext && w.source.cache)
        sf_prefetch_start(&w.source, context_word(ucontext, SF_CONTEXT_PC),
                          context_word(ucontext, SF_CONTEXT_SP), w.next);
    bool likely_to_learn = atomic_load_explicit(&last_walk_learnt, memory_order_relaxed);
    if (likely_to_learn)
        sf_prefetch_code();
    sf_method_epoch_read(&w.source);
    surefoot_end end = walk(&w, stack, ucontext, facts);
    stack->count = (uint32_t)(w.next - stack->frames);
    sf_reader_close(&w.source.reader);
    if (w.source.has_learnt != likely_to_learn)
        atomic_store_explicit(&last_walk_learnt, w.source.has_learnt, memory_order_relaxed);
    return end;
}
