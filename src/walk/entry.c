/* Steps from a continuation's frames on the stack, through those in the heap, to its carrier's. */
#include "frames.h"
#include "hotspot/continuation.h"
#include "walk/walker.h"

static surefoot_frame *first_java_frame(surefoot_frame *from, const surefoot_frame *end)
{
    while (from < end && from->type > SUREFOOT_FRAME_NATIVE_METHOD)
        from++;
    return from;
}

/* Only the native API's C frames have a way to show a gap. */
static int report_gap(sf_walker *w)
{
    if (w->source.wants_ids || !(w->options & SUREFOOT_C_FRAMES))
        return SUREFOOT_END_CONTINUATION;
    w->lacks_java_frames = true;
    surefoot_frame gap = {.type = SUREFOOT_FRAME_GAP, .level = -1, .stamp = SUREFOOT_GAP_OF_JAVA};
    return sf_report(w, gap);
}

/* At the end of a freeze, the frames are both on the stack and in the heap. That has come when the
 * heap's innermost is the frame that yields or waits, which is one of the first two on the stack.
 */
static int report_while_freezing(sf_walker *w, sf_frozen frozen)
{
    surefoot_frame *joint = w->next;
    int result = sf_report_frozen(w, frozen);
    /* The copy overwrites the pc and fp of the chunk's innermost frame, and then mends them. */
    if (result == SUREFOOT_END_CONTINUATION)
        return report_gap(w);
    surefoot_frame *twin = first_java_frame(w->first, joint);
    if (w->next == joint || twin == joint)
        return result;
    twin += twin + 1 < joint && twin->type == SUREFOOT_FRAME_NATIVE_METHOD &&
            twin->address != joint->address;
    if (memcmp(twin, joint, sizeof *twin) != 0)
        return result;
    w->next = twin;
    return sf_report_frozen(w, frozen);
}

static int report_below_gap(sf_walker *w, sf_frozen frozen)
{
    int result = report_gap(w);
    return result == SF_GO_ON ? sf_report_frozen(w, frozen) : result;
}

static int report_frozen_part(sf_walker *w, uintptr_t entry, sf_frozen_part part)
{
    sf_frozen frozen = {.entry = entry};
    if (part == SF_FROZEN_NONE)
        return SF_GO_ON;
    if (part == SF_FROZEN_IN_DOUBT)
        return report_below_gap(w, frozen);
    /* The JVM moves the anchor there just before it copies the frames. */
    bool is_freezing = w->is_yielding || w->thread.anchor.sp == entry ||
                       sf_is_preempted(&w->source.reader, &w->thread);
    return is_freezing ? report_while_freezing(w, frozen) : sf_report_frozen(w, frozen);
}

SF_RARE int sf_leave_continuation(sf_walker *w, uintptr_t entry, sf_frozen_part part)
{
    if (!sf_range_has(w->thread.stack, entry))
        return SUREFOOT_END_CONTINUATION;
    w->is_virtual |= (uint32_t)sf_stack_word(w, entry + SF_ENTRY_IS_VIRTUAL) != 0;
    int result = report_frozen_part(w, entry, part);
    if (result != SF_GO_ON)
        return result;
    if (w->is_virtual && w->options & SUREFOOT_STOP_AT_VIRTUAL_ROOT)
        return SUREFOOT_END_ROOT;
    w->is_yielding = false;
    if (w->anchor.sp <= entry)
        w->anchor.sp = 0;
    uintptr_t sp = entry + SF_ENTRY_SIZE - SF_SAVED_FP_SLOT;
    sf_move_to(w, sf_caller_at(w, sp), SF_FULL_FRAME);
    return sf_report_method(w, sf_continuations.enter, -1);
}

/* A return address leads here only if nothing is frozen. The JVM's own notes lead here past the
 * barrier: its anchor as it ends a freeze, and the caller of a frame that it deoptimizes. */
SF_RARE int sf_step_enter_special(sf_walker *w)
{
    bool is_at_work =
        w->thread.state == sf_vm.state.in_java || w->thread.state == sf_vm.state.in_vm;
    bool is_anchor = w->sp == w->thread.anchor.sp;
    sf_frozen_part part = w->sp != w->noted_sp      ? SF_FROZEN_NONE
                          : is_anchor && is_at_work ? SF_FROZEN_IN_DOUBT
                                                    : SF_FROZEN_REST;
    return sf_leave_continuation(w, w->sp, part);
}

SF_RARE bool sf_stands_in_virtual_thread(sf_walker *w)
{
    uintptr_t entry = sf_entry_from(&w->source.reader, &w->thread, w->sp);
    return entry && (uint32_t)sf_stack_word(w, entry + SF_ENTRY_IS_VIRTUAL);
}
