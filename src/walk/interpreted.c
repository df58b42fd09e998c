/* Steps over interpreter frames. They have no sites: their method and bci are on the stack. */
#include "frames.h"
#include "walk/methods.h"
#include "walk/walker.h"

SF_OWN_FRAME int sf_report_method(sf_walker *walker, uintptr_t method, int32_t bci)
{
    sf_known_method known;
    if (!sf_method_find(&walker->source, method, &known) ||
        !sf_frame_set_bci(&known.frame, &known, bci))
        return SUREFOOT_END_BAD_FRAME;
    return sf_report(walker, known.frame);
}

/* A frame is built one push at a time. Until its push, a slot's value is in a register. */
static bool is_pushed(const sf_walker *walker, uintptr_t slot)
{
    return walker->arrival != SF_INTERRUPTED || slot >= walker->sp;
}

static uintptr_t slot_or_register(sf_walker *walker, uintptr_t slot, unsigned reg)
{
    return is_pushed(walker, slot) ? sf_stack_word(walker, slot) : sf_saved_register(walker, reg);
}

static bool find_bci(sf_walker *walker, uintptr_t fp, sf_known_method *method)
{
    uintptr_t slot = fp + sf_vm.assumed.bcp_slot;
    if (method->frame.type == SUREFOOT_FRAME_NATIVE_METHOD || !is_pushed(walker, slot))
        return true;
    /* The slot is as old as the last call. The register is fresh, unless it is put to other use. */
    uintptr_t bcp = sf_saved_register(walker, SF_BCP_REGISTER);
    if (!sf_range_has(method->code, bcp))
        bcp = sf_stack_word(walker, slot);
    if (sf_is_generated(bcp)) /* on the way into OSR code, JDK 8 keeps that code in the slot */
        return true;
    /* During a full collection JDK 8 keeps the bci itself in the slot. */
    uintptr_t bci = bcp < method->code.size ? bcp : bcp - method->code.begin;
    method->frame.bci = (uint16_t)bci;
    return bci < method->code.size;
}

SF_HOT SF_OWN_FRAME int sf_step_interpreted(sf_walker *walker, uintptr_t fp)
{
    if (fp < walker->sp || !sf_range_has(walker->thread.stack, fp))
        return SUREFOOT_END_BAD_FRAME;
    uintptr_t address = slot_or_register(walker, fp + sf_method_slot(), SF_METHOD_REGISTER);
    sf_anchor caller = {.pc = sf_plain_pc(sf_stack_word(walker, fp + SF_INTERPRETER_RETURN_PC)),
                        .sp = slot_or_register(walker, fp + SF_INTERPRETER_CALLER_SP,
                                               sf_vm.assumed.caller_sp_register),
                        .fp = sf_stack_word(walker, fp + SF_INTERPRETER_CALLER_FP)};
    if (sf_needs_no_sp(caller.pc))
        caller.sp = fp - SF_SAVED_FP_SLOT;
    sf_known_method method;
    if (!sf_is_beyond(caller.sp, fp) || !sf_method_find(&walker->source, address, &method) ||
        !find_bci(walker, fp, &method))
        return SUREFOOT_END_BAD_FRAME;
    sf_move_to(walker, caller, SF_FULL_FRAME);
    return sf_report(walker, method.frame);
}
