/* Starts a walk: finds the thread, applies the filters and chooses the first frame. */
#include "walk/walk.h"

#include "hotspot/continuation.h"
#include "safe/room.h"
#include "walk/methods.h"
#include "walk/prefetch.h"
#include "walk/start.h"

sf_cache *sf_frame_cache;

bool sf_walk_prepare(void)
{
    sf_frame_cache = sf_cache_create();
    return sf_frame_cache != NULL;
}

static uintptr_t context_word(const void *ucontext, size_t offset)
{
    return *(const uintptr_t *)((const char *)ucontext + offset);
}

/* Finds the thread of a context that is not on the caller's own stack. */
SF_RARE static bool find_other_thread(sf_walker *w, uintptr_t sp, bool *is_current)
{
    /* A foreign thread has no known bounds, but its own context lies just above this call. */
    enum { NEARBY = 256 << 10 };
    bool is_foreign = !w->thread.address;
    *is_current = !sf_thread_with_stack(&w->source.reader, sp, &w->thread);
    if (!*is_current)
        return true;
    w->thread = (sf_thread){0};
    return w->options & SF_EITHER_THREAD && is_foreign && sp - (uintptr_t)w < NEARBY;
}

/* A handler on an alternate stack may read the interrupted one, if all of that is mapped. It is if
 * it holds the thread's own block: the first thread's, which grows on demand, does not. */
static uintptr_t lowest_plain_load(const sf_walker *w, const void *ucontext)
{
    sf_range own = w->thread.stack;
    if (sf_range_has(own, (uintptr_t)w) || !ucontext)
        return (uintptr_t)w;
    uintptr_t sp = context_word(ucontext, SF_CONTEXT_SP);
    bool is_mapped = sf_is_above_guard(own, sp) && sf_range_has(own, sf_thread_pointer());
    return is_mapped ? sp - SF_RED_ZONE : 0;
}

static int find_thread(sf_walker *w, const void *ucontext, bool *is_current)
{
    *is_current = true;
    if (!sf_thread_current(&w->source.reader, &w->thread))
        return SUREFOOT_END_FAULT;
    sf_range own = w->thread.stack;
    if (ucontext && w->options & (SUREFOOT_OTHER_THREAD | SF_EITHER_THREAD)) {
        uintptr_t sp = context_word(ucontext, SF_CONTEXT_SP);
        if (!sf_range_has(own, sp))
            return find_other_thread(w, sp, is_current) ? SF_GO_ON : SUREFOOT_END_NO_THREAD;
    }
    uintptr_t lowest = lowest_plain_load(w, ucontext);
    if (sf_range_has(own, lowest))
        w->mapped = (sf_range){lowest, own.begin + own.size - lowest};
    return SF_GO_ON;
}

/* Signal handlers and coroutines bring stacks of their own, so any readable address may be one. */
static bool is_stack_address(sf_walker *w, uintptr_t sp)
{
    uint32_t faults = w->source.reader.faults;
    sf_stack_word(w, sp);
    return w->source.reader.faults == faults;
}

/* Its anchor is then past the frames that it is still copying. It may block on its way out. */
static bool is_freezing(sf_walker *w)
{
    return w->thread.state != sf_vm.state.in_native &&
           sf_entry_from(&w->source.reader, &w->thread, w->anchor.sp) == w->anchor.sp;
}

static surefoot_end walk_thread(sf_walker *w, const void *ucontext)
{
    w->anchor = w->thread.anchor;
    w->context = w->given_context = (uintptr_t)ucontext;
    sf_anchor interrupted = {0};
    if (ucontext)
        interrupted = (sf_anchor){.pc = context_word(ucontext, SF_CONTEXT_PC),
                                  .sp = context_word(ucontext, SF_CONTEXT_SP),
                                  .fp = context_word(ucontext, SF_CONTEXT_FP)};
    sf_move_to_noted(w, interrupted, SF_INTERRUPTED);
    bool in_java = sf_is_in_java(&w->thread);
    /* In Java code an anchor is half set up, and the context is the better guide. */
    bool can_skip_c =
        w->anchor.sp && !in_java && !(w->options & SUREFOOT_C_FRAMES) && !is_freezing(w);
    if (ucontext && !can_skip_c)
        return is_stack_address(w, w->sp) ? sf_walker_run(w) : SUREFOOT_END_BAD_CONTEXT;
    if (!w->anchor.sp)
        return sf_may_have_java_frames(&w->thread) ? SUREFOOT_END_BAD_CONTEXT : SUREFOOT_END_ROOT;
    int result = sf_step_to_anchor(w);
    return result == SF_GO_ON ? sf_walker_run(w) : (surefoot_end)result;
}

static surefoot_end walk(sf_walker *w, surefoot_stack *stack, const void *ucontext,
                         sf_walk_facts *facts)
{
    bool is_current;
    int result = find_thread(w, ucontext, &is_current);
    *facts = (sf_walk_facts){.in_java = sf_is_in_java(&w->thread),
                             .has_java_frames = sf_has_java_frames(&w->thread),
                             .has_exited = w->thread.has_exited};
    if (result != SF_GO_ON)
        return (surefoot_end)result;
    w->source.holds_off_collector = is_current && sf_holds_off_collector(&w->thread);
    if (!sf_passes_filters(w, stack))
        return SUREFOOT_END_FILTERED;
    return sf_walker_conclude(w, stack, walk_thread(w, ucontext));
}

SF_HOT SF_OWN_FRAME surefoot_end sf_walk(surefoot_stack *stack, const void *ucontext,
                                         unsigned options, sf_walk_facts *facts)
{
    sf_walker w;
    sf_walker_open(&w, stack, options);
    if (ucontext && w.source.cache)
        sf_prefetch_start(&w.source, context_word(ucontext, SF_CONTEXT_PC));
    sf_method_epoch_read(&w.source);
    surefoot_end end = walk(&w, stack, ucontext, facts);
    facts->next_context = w.next_context;
    sf_reader_close(&w.source.reader);
    return end;
}
