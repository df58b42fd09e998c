/* The state of one walk, shared by the files that take its steps.
 *
 * The walker stands at one frame: a pc, an sp and an fp. A step reports that frame and moves to its
 * caller. Every step raises sp, unless the return address was still in a register. */
#ifndef SF_WALK_WALKER_H
#define SF_WALK_WALKER_H

#include "frames.h"
#include "hotspot/thread.h"
#include "walk/site.h"

typedef struct {
    uintptr_t pc, sp, fp;
    sf_arrival arrival;
    uintptr_t context; /* while the arrival is SF_INTERRUPTED: a ucontext_t with every register */
    uintptr_t given_context, next_context; /* the caller's, and the first one found on the stack */

    uintptr_t kept[SF_KEPT_REGISTERS]; /* while it is SF_RETURN: where their values are, or 0 */

    surefoot_frame *first, *next, *end; /* the last two are the room that is left */
    unsigned options;

    /* The part of the thread's stack that plain loads may read: the caller's own, above the walker.
     * Another thread's stack is unmapped whenever that thread ends. */
    sf_range mapped;
    /* Where the Java frames go on below the C frames that the walk is in. */
    sf_anchor anchor;
    bool passed_java_root, met_generated_code, lacks_inlined_frames;
    bool is_virtual, is_yielding, lacks_java_frames;
    uintptr_t noted_sp; /* where the walk last went by the JVM's notes, not by a return address */
    unsigned signal_frames, frameless_calls;

    sf_source source;
    sf_thread thread;
} sf_walker;

/* Steps until the walk ends. */
surefoot_end sf_walker_run(sf_walker *walker);

/* Moves to the pending anchor. Like every step, returns SF_GO_ON or why the walk ends. */
int sf_step_to_anchor(sf_walker *walker);

/* The C frames cannot be followed, for `reason`. Moves to the Java frames below them, if any. */
int sf_cross_gap(sf_walker *walker, surefoot_end reason);

/* From a full frame, takes as many further ones as the cache knows. */
void sf_take_cached_frames(sf_walker *walker);

/* The same for C frames whose callers are C frames too. */
void sf_take_cached_c_frames(sf_walker *walker);

/* For the interpreter frame at `fp`. */
int sf_step_interpreted(sf_walker *walker, uintptr_t fp);

/* Reports a method with no frame of its own on the stack. */
int sf_report_method(sf_walker *walker, uintptr_t method, int32_t bci);

/* Reports the frames of a site of the kind SF_SITE_COMPILED, at the walker's pc. */
int sf_report_compiled(sf_walker *walker, const sf_site *site);

/* A continuation: the one with this entry on the walked thread, or else this virtual thread's. */
typedef struct {
    uintptr_t entry, virtual_thread;
} sf_frozen;

/* Reports the frames that it has in the heap, or none. The walker's pc is lost. */
int sf_report_frozen(sf_walker *walker, sf_frozen frozen);

/* What the heap holds of the frames between those reported and an entry. */
typedef enum { SF_FROZEN_NONE, SF_FROZEN_REST, SF_FROZEN_IN_DOUBT } sf_frozen_part;

/* Both move to the caller of Continuation.enterSpecial; the second from its frame. */
int sf_leave_continuation(sf_walker *walker, uintptr_t entry, sf_frozen_part part);
int sf_step_enter_special(sf_walker *walker);

/* For a walk that has ended early. */
bool sf_stands_in_virtual_thread(sf_walker *walker);

SF_INLINE uintptr_t sf_stack_word(sf_walker *walker, uintptr_t address)
{
    if (SF_UNLIKELY(address % SF_WORD || !sf_range_has(walker->mapped, address)))
        return sf_read_outside_window(&walker->source.reader, address, SF_WORD);
    return *(const uintptr_t *)address;
}

/* The caller of a frame of full size, given its sp. */
SF_INLINE sf_anchor sf_caller_at(sf_walker *walker, uintptr_t sp)
{
    return (sf_anchor){.pc = sf_plain_pc(sf_stack_word(walker, sp + SF_RETURN_PC_SLOT)),
                       .sp = sp,
                       .fp = sf_stack_word(walker, sp + SF_SAVED_FP_SLOT)};
}

SF_INLINE int sf_method_slot(void)
{
    return sf_interpreter_method_slot(sf_vm.assumed.jdk);
}

/* Whether `sp` can be that of the caller of the frame with `fp`. */
SF_INLINE bool sf_is_beyond(uintptr_t sp, uintptr_t fp)
{
    return SF_HAS_BACK_CHAIN ? sp >= fp : sp > fp;
}

/* The fp of a frame as a context or an anchor gives it. */
SF_INLINE uintptr_t sf_noted_fp(sf_walker *walker, sf_anchor frame)
{
    return SF_HAS_BACK_CHAIN && frame.sp ? sf_stack_word(walker, frame.sp) : frame.fp;
}

/* These two find their frames by fp, so for them it is enough that sp rises. That is as well, since
 * an interpreted callee's frame may lie in the part of its caller's that is not in use. */
SF_INLINE bool sf_needs_no_sp(uintptr_t pc)
{
    return sf_is_interpreter(pc) || pc == sf_code_cache_of_vm.call_stub_return;
}

/* Where the frame's value of a register is in memory, or 0. */
static inline uintptr_t sf_register_address(const sf_walker *walker, unsigned reg)
{
    if (walker->arrival == SF_INTERRUPTED && reg < SF_REGISTERS)
        return walker->context + sf_context_offset(reg);
    unsigned index = sf_kept_index(reg);
    return walker->arrival == SF_RETURN && index < SF_KEPT_REGISTERS ? walker->kept[index] : 0;
}

static inline void sf_follow_kept_registers(sf_walker *w, const int8_t slots[SF_KEPT_REGISTERS],
                                            uintptr_t caller_sp)
{
    for (unsigned i = 0; i < SF_KEPT_REGISTERS; i++) {
        intptr_t slot = sf_sign_extend((uint8_t)slots[i], 1);
        uintptr_t saved = slot < 0 ? caller_sp + (uintptr_t)slot * SF_WORD
                                   : w->sp + (uintptr_t)(slot - SF_KEPT_AT_SP) * SF_WORD;
        uintptr_t unchanged = sf_register_address(w, sf_kept_register(i));
        w->kept[i] = slot == SF_KEPT_UNCHANGED ? unchanged : slot == SF_KEPT_LOST ? 0 : saved;
    }
}

/* A frame of C code or of a stub, at the walker's pc. JEP 435 has one type for both. */
static inline surefoot_frame sf_code_frame(const sf_walker *w, enum surefoot_frame_type type,
                                           uint32_t stamp)
{
    return (surefoot_frame){.type = w->source.wants_ids ? SUREFOOT_FRAME_C : type,
                            .level = -1,
                            .is_return_address = w->arrival != SF_INTERRUPTED,
                            .stamp = stamp,
                            .address = w->pc};
}

/* 0 if it is not known. */
static inline uintptr_t sf_saved_register(sf_walker *walker, unsigned reg)
{
    uintptr_t address = sf_register_address(walker, reg);
    if (!address)
        return 0;
    if (walker->given_context && address - walker->given_context < SF_CONTEXT_REGISTERS_END)
        return *(const uintptr_t *)address;
    return sf_stack_word(walker, address);
}

static inline int sf_report(sf_walker *walker, surefoot_frame frame)
{
    if (walker->next == walker->end)
        return SUREFOOT_END_DEPTH;
    *walker->next++ = frame;
    return SF_GO_ON;
}

static inline int sf_move_to(sf_walker *walker, sf_anchor frame, sf_arrival arrival)
{
    walker->pc = frame.pc;
    walker->sp = frame.sp;
    walker->fp = frame.fp;
    walker->arrival = arrival;
    return SF_GO_ON;
}

static inline int sf_move_to_noted(sf_walker *walker, sf_anchor frame, sf_arrival arrival)
{
    frame.fp = sf_noted_fp(walker, frame);
    return sf_move_to(walker, frame, arrival);
}

#endif
