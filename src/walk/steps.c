/* The step loop: finds each pc's site and applies it. */
#include "arch/lookahead.h"
#include "arch/signal_frame.h"
#include "frames.h"
#include "hotspot/continuation.h"
#include "native/leaf_caller.h"
#include "native/module.h"
#include "safe/hints.h"
#include "walk/prefetch.h"
#include "walk/walker.h"

enum { MAX_CALL_PADDING = 4 * SF_WORD, MAX_SIGNAL_FRAMES = 64, MAX_DEOPTIMIZED_METHODS = 1024 };

static bool register_value(sf_walker *w, unsigned reg, uintptr_t *value)
{
    if (reg == SF_SP || reg == SF_FP)
        *value = reg == SF_SP ? w->sp : w->fp;
    else if (sf_register_address(w, reg))
        *value = sf_saved_register(w, reg);
    else if (reg == SF_THREAD_REGISTER && sf_is_generated(w->pc))
        *value = w->thread.address;
    else
        return false;
    return true;
}

/* 0 if the place is unknown, or its register is. */
SF_HOT SF_OWN_FRAME static uintptr_t evaluate(sf_walker *w, sf_place place)
{
    uintptr_t value;
    if (!register_value(w, place.reg, &value))
        return 0;
    value += (uintptr_t)(intptr_t)place.offset;
    for (unsigned i = 0; i < place.loads; i++) {
        intptr_t words = i < SF_MAX_LOADS - 1 ? place.after[i] : 0;
        value = sf_stack_word(w, value) + (uintptr_t)(words * SF_WORD);
    }
    return value;
}

static sf_anchor caller_by_rule(sf_walker *w, const sf_rule *rule)
{
    return (sf_anchor){sf_plain_pc(evaluate(w, rule->pc)), evaluate(w, rule->sp),
                       evaluate(w, rule->fp)};
}

/* Where calls push nothing, code that keeps its return address in a register needs no frame. */
static bool may_keep_sp(const sf_walker *w, const sf_site *site, sf_anchor caller)
{
    return w->arrival == SF_INTERRUPTED || (site->kind == SF_SITE_STUB && !site->rule.pc.loads &&
                                            caller.sp == w->sp && caller.pc != w->pc);
}

/* Nor does C code that can save it in its caller's frame, as glibc's does to call the vDSO. */
static bool borrows_frame(sf_walker *w, const sf_site *site, sf_anchor caller)
{
    enum { MAX_FRAMELESS_CALLS = 64 };
    return SF_LINKAGE_BYTES > 0 && site->kind == SF_SITE_C && caller.sp == w->sp &&
           caller.pc != w->pc && w->frameless_calls++ < MAX_FRAMELESS_CALLS;
}

SF_HOT SF_OWN_FRAME static int apply_rule(sf_walker *w, const sf_site *site, sf_arrival arrival)
{
    sf_anchor caller = caller_by_rule(w, &site->rule);
    if (arrival == SF_RETURN)
        sf_follow_kept_registers(w, site->kept_slots, caller.sp);
    if (sf_needs_no_sp(caller.pc) && caller.sp <= w->sp && sf_range_has(w->thread.stack, w->sp))
        caller.sp = w->sp + (w->arrival == SF_INTERRUPTED ? 0 : SF_WORD);
    if (!caller.sp)
        return SUREFOOT_END_NO_UNWIND_RULE;
    if (caller.sp <= w->sp && !may_keep_sp(w, site, caller) && !borrows_frame(w, site, caller))
        return SUREFOOT_END_BAD_FRAME;
    return sf_move_to(w, caller, arrival);
}

static int report_code(sf_walker *w, enum surefoot_frame_type type, uint32_t stamp)
{
    if (!(w->options & SUREFOOT_C_FRAMES))
        return SF_GO_ON;
    if (type != SUREFOOT_FRAME_GAP)
        return sf_report(w, sf_code_frame(w, type, stamp));
    /* JEP 435 has no type for gaps. */
    return w->source.wants_ids ? SF_GO_ON
                               : sf_report(w, (surefoot_frame){.type = type, .level = -1});
}

/* Reports up to `room` frames of the `count` that are left. */
static int report_frames(sf_walker *w, const surefoot_frame *frames, unsigned room, unsigned count)
{
    int result = SF_GO_ON;
    for (unsigned i = 0; i < count && i < room && result == SF_GO_ON; i++)
        result = sf_report(w, frames[i]);
    return result;
}

SF_HOT SF_OWN_FRAME static int report_java_frames(sf_walker *w, const sf_site *site,
                                                  const surefoot_frame *first_frames,
                                                  unsigned first_room)
{
    unsigned count = site->java_frame_count;
    int result = report_frames(w, first_frames, first_room, count);
    for (unsigned done = first_room, part = 1; done < count && result == SF_GO_ON; part++) {
        surefoot_frame frames[SF_FRAMES_IN_PART];
        if (!sf_site_find_part(&w->source, w->pc, w->arrival, site, part, frames))
            return SUREFOOT_END_BAD_FRAME;
        result = report_frames(w, frames, SF_FRAMES_IN_PART, count - done);
        done += SF_FRAMES_IN_PART;
    }
    return result;
}

int sf_report_compiled(sf_walker *w, const sf_site *site)
{
    return report_java_frames(w, site, site->frames, SF_FRAMES_BESIDE_SIZE);
}

static int step_compiled(sf_walker *w, const sf_site *site)
{
    uintptr_t sp = w->sp + site->frame_size;
    if (!sf_range_has(w->thread.stack, w->sp) || !sf_range_has(w->thread.stack, sp) || sp % SF_WORD)
        return SUREFOOT_END_BAD_FRAME;
    sf_anchor caller = sf_caller_at(w, sp);
    int result = sf_report_compiled(w, site);
    sf_move_to(w, caller, SF_FULL_FRAME);
    return result;
}

/* The frame that the JVM is replacing is described by the JVM's own notes on it. */
SF_RARE static int step_deoptimization(sf_walker *w)
{
    sf_reader *reader = &w->source.reader;
    sf_deoptimization notes = sf_deoptimization_read(reader, w->thread.deoptimization);
    w->thread.deoptimization = 0;
    w->anchor.sp = 0;
    if (notes.count <= 0 || notes.count > MAX_DEOPTIMIZED_METHODS)
        return SUREFOOT_END_BAD_FRAME;
    sf_blob stub;
    int result = sf_blob_find(reader, w->pc, &stub)
                     ? report_code(w, SUREFOOT_FRAME_STUB, sf_stub_stamp(stub.address))
                     : SF_GO_ON;
    for (int32_t i = 0; i < notes.count && result == SF_GO_ON; i++) {
        int32_t bci;
        uintptr_t method = sf_deoptimization_method(reader, &notes, i, &bci);
        result = sf_report_method(w, method, bci);
    }
    w->noted_sp = notes.caller.sp;
    sf_move_to(w, notes.caller, SF_FULL_FRAME);
    return result;
}

SF_HOT SF_OWN_FRAME int sf_step_to_anchor(sf_walker *w)
{
    if (w->thread.deoptimization)
        return step_deoptimization(w);
    sf_anchor anchor = w->anchor;
    w->anchor.sp = 0;
    if (!anchor.pc)
        anchor.pc = sf_plain_pc(sf_stack_word(w, anchor.sp + SF_RETURN_PC_SLOT));
    w->noted_sp = anchor.sp;
    return sf_move_to_noted(w, anchor, SF_FULL_FRAME);
}

static bool has_anchor(const sf_walker *w)
{
    return w->anchor.sp || w->thread.deoptimization;
}

SF_RARE int sf_cross_gap(sf_walker *w, surefoot_end reason)
{
    if (!has_anchor(w))
        return (int)reason;
    int result = report_code(w, SUREFOOT_FRAME_GAP, 0);
    return result == SF_GO_ON ? sf_step_to_anchor(w) : result;
}

SF_HOT SF_OWN_FRAME static int step_c(sf_walker *w, const sf_site *site)
{
    int result = apply_rule(w, site, SF_RETURN);
    if (result != SF_GO_ON)
        return sf_cross_gap(w, (surefoot_end)result);
    /* Code that set an anchor may have aligned sp for its call; the anchor has the frame's own. */
    bool set_the_anchor = sf_is_generated(w->pc) && w->anchor.sp - w->sp <= MAX_CALL_PADDING;
    if (!set_the_anchor)
        return SF_GO_ON;
    bool has_pc = w->anchor.pc;
    if (!has_pc && w->anchor.sp == w->sp) /* the C code may not have saved it yet */
        w->anchor.pc = w->pc;
    if (!sf_is_interpreter(w->pc) || !has_pc)
        return sf_step_to_anchor(w);
    /* Where the interpreter gives its anchor a pc, its bytecode pointer is only in the register.
     * The anchor's fp still counts: GCC's tables lose fp in the epilogue of a realigned frame. */
    w->fp = sf_noted_fp(w, w->anchor);
    return SF_GO_ON;
}

SF_RARE static int step_signal(sf_walker *w)
{
    if (++w->signal_frames > MAX_SIGNAL_FRAMES)
        return SUREFOOT_END_BAD_FRAME;
    w->context = sf_signal_context(&w->source.reader, w->sp);
    if (!w->next_context)
        w->next_context = w->context;
    sf_anchor interrupted = {.pc = sf_stack_word(w, w->context + SF_CONTEXT_PC),
                             .sp = sf_stack_word(w, w->context + SF_CONTEXT_SP),
                             .fp = sf_stack_word(w, w->context + SF_CONTEXT_FP)};
    return sf_move_to_noted(w, interrupted, SF_INTERRUPTED);
}

/* Here C called Java, having put aside the anchor of the Java frames that had called the C. */
static int step_entry(sf_walker *w, const sf_site *site)
{
    uintptr_t saved = w->sp + site->anchor_offset;
    if (site->kind == SF_SITE_CALL_STUB)
        saved = sf_stack_word(w, w->fp + sf_call_wrapper_slot(sf_vm.assumed.jdk)) +
                sf_vm.anchor.in_call_wrapper;
    if (saved <= w->sp || !sf_range_has_all(w->thread.stack, saved, sizeof(sf_anchor)))
        return SUREFOOT_END_BAD_FRAME;
    w->source.reader.window = w->mapped;
    w->anchor = sf_anchor_read(&w->source.reader, saved);
    if (w->anchor.sp && (w->anchor.sp <= saved || !sf_range_has(w->thread.stack, w->anchor.sp)))
        return SUREFOOT_END_BAD_FRAME;
    w->passed_java_root = !w->anchor.sp;
    bool wants_c = w->options & SUREFOOT_C_FRAMES;
    if (w->passed_java_root && (!wants_c || w->options & SUREFOOT_STOP_AT_JAVA_ROOT))
        return SUREFOOT_END_ROOT;
    if (!wants_c)
        return sf_step_to_anchor(w);
    int result = report_code(w, SUREFOOT_FRAME_STUB, site->stamp);
    return result == SF_GO_ON ? step_c(w, site) : result;
}

/* A coroutine's own stack also ends so. The Java frames below it are at the anchor, unless they
 * called it without leaving Java state. */
static int step_outermost(sf_walker *w)
{
    bool misses_java = w->thread.state == sf_vm.state.in_java && !w->passed_java_root &&
                       !sf_range_has(w->thread.stack, w->sp);
    return sf_cross_gap(w, misses_java ? SUREFOOT_END_NO_UNWIND_RULE : SUREFOOT_END_ROOT);
}

/* The kernel does not tell a waiting thread's fp, and libc seldom saves it. The result counts only
 * if it leads to a return address. */
SF_RARE static void recover_fp(sf_walker *w, const sf_site *site)
{
    sf_reader *reader = &w->source.reader;
    uintptr_t function = sf_function_at(reader, w->pc - 1);
    int64_t distance = function ? sf_look_behind(reader, function, w->pc) : -1;
    w->fp = w->sp + (uintptr_t)distance;
    if (distance < 0 || !sf_follows_call(reader, evaluate(w, site->rule.pc)))
        w->fp = 0;
}

static bool lacks_link_register(const sf_walker *w, const sf_rule *rule)
{
    return !rule->pc.loads && w->arrival == SF_RETURN && !sf_register_address(w, rule->pc.reg) &&
           sf_place_equal(rule->sp, sf_place_of(SF_SP));
}

/* Compilers put a frame's saved fp and return address at its sp, unless a back chain leads to them.
 * The result counts only if the unwind table of the caller that is found says the same. */
SF_RARE static int step_from_leaf(sf_walker *w)
{
    uintptr_t link = sf_noted_fp(w, (sf_anchor){.sp = w->sp, .fp = w->sp});
    uintptr_t outer = sf_caller_at(w, link - SF_SAVED_FP_SLOT).pc;
    sf_place saved;
    uintptr_t pc = sf_leaf_return_address(&w->source.reader, w->pc, outer, &saved);
    if (!pc || !saved.loads || sf_plain_pc(evaluate(w, saved)) != outer)
        return sf_cross_gap(w, SUREFOOT_END_NO_UNWIND_RULE);
    w->pc = pc;
    return SF_GO_ON;
}

/* No table marks a thread's outermost frame there: its back chain is null. The first thread's has
 * no code either. */
static bool ends_back_chain(sf_walker *w)
{
    if (!SF_HAS_BACK_CHAIN || w->fp || w->arrival != SF_RETURN ||
        (w->thread.state == sf_vm.state.in_java && !w->passed_java_root))
        return false;
    uint32_t faults = w->source.reader.faults;
    return !sf_stack_word(w, w->sp) && w->source.reader.faults == faults;
}

static int step_in_library(sf_walker *w, const sf_site *site)
{
    int result = report_code(w, SUREFOOT_FRAME_C, site->stamp);
    if (result != SF_GO_ON)
        return result;
    switch (ends_back_chain(w) && site->rule.sp.reg == SF_FP ? SF_SITE_C_OUTERMOST : site->kind) {
    case SF_SITE_C:
    case SF_SITE_PLAIN_C:
        if (SF_UNLIKELY(lacks_link_register(w, &site->rule)))
            return step_from_leaf(w);
        if (SF_UNLIKELY(!w->fp && site->rule.sp.reg == SF_FP && w->arrival == SF_RETURN))
            recover_fp(w, site);
        return step_c(w, site);
    case SF_SITE_SIGNAL:
        return step_signal(w);
    case SF_SITE_C_OUTERMOST:
        return step_outermost(w);
    default:
        return sf_cross_gap(w, SUREFOOT_END_NO_UNWIND_RULE);
    }
}

/* For generated code whose frames are reported and whose caller is found by a rule. */
static int step_by_rule(sf_walker *w, const sf_site *site)
{
    int result;
    w->lacks_inlined_frames |= site->kind == SF_SITE_COARSE;
    w->is_yielding |= site->kind == SF_SITE_YIELD;
    if (site->kind == SF_SITE_METHOD_ENTRY)
        result = sf_report_method(w, sf_saved_register(w, SF_METHOD_REGISTER), -1);
    else if (site->kind == SF_SITE_STUB)
        result = report_code(w, SUREFOOT_FRAME_STUB, site->stamp);
    else
        result = report_java_frames(w, site, &site->frame, SF_FRAMES_BESIDE_RULE);
    if (result != SF_GO_ON)
        return result;
    result = apply_rule(w, site, site->kind == SF_SITE_STUB ? SF_RETURN : SF_FULL_FRAME);
    if (w->sp > w->anchor.sp) /* it was this code's own */
        w->anchor.sp = 0;
    return result;
}

static int restore_original_pc(sf_walker *w, sf_site *site)
{
    uintptr_t nmethod = w->pc - site->owner;
    sf_move_to(w, caller_by_rule(w, &site->rule), SF_FULL_FRAME);
    int result = sf_site_find(&w->source, w->pc, w->arrival, site);
    if (result != SF_GO_ON)
        return result;
    bool same_frame = site->kind == SF_SITE_COMPILED && w->pc - site->owner == nmethod;
    return same_frame ? step_compiled(w, site) : SUREFOOT_END_BAD_FRAME;
}

/* As a return address, the barrier is no frame: nothing runs there yet. */
SF_RARE static int step_thaw(sf_walker *w, const sf_site *site)
{
    bool runs = w->arrival == SF_INTERRUPTED || sf_follows_call(&w->source.reader, w->pc);
    int result = runs ? report_code(w, SUREFOOT_FRAME_STUB, site->stamp) : SF_GO_ON;
    if (result != SF_GO_ON)
        return result;
    return sf_leave_continuation(w, sf_entry_from(&w->source.reader, &w->thread, w->sp),
                                 site->kind == SF_SITE_IN_THAW ? SF_FROZEN_IN_DOUBT
                                                               : SF_FROZEN_REST);
}

static int step_unusual(sf_walker *w, sf_site *site)
{
    switch (site->kind) {
    case SF_SITE_HANDLER:
        return restore_original_pc(w, site);
    case SF_SITE_INTERPRETED:
        sf_follow_kept_registers(w, site->kept_slots, 0);
        return sf_step_interpreted(w, evaluate(w, site->rule.fp));
    case SF_SITE_CALL_STUB:
    case SF_SITE_UPCALL_STUB:
        return step_entry(w, site);
    case SF_SITE_ENTER_SPECIAL:
        return sf_step_enter_special(w);
    case SF_SITE_BEFORE_THAW:
    case SF_SITE_IN_THAW:
        return step_thaw(w, site);
    case SF_SITE_YIELD:
    case SF_SITE_COMPILED_BY_RULE:
    case SF_SITE_COARSE:
    case SF_SITE_METHOD_ENTRY:
    case SF_SITE_STUB:
        return step_by_rule(w, site);
    default:
        return step_in_library(w, site);
    }
}

/* A call through a null pointer has left its return address. A jump or a return there has not. */
SF_RARE static int step_in_unknown_code(sf_walker *w, surefoot_end reason)
{
    if (!w->pc && ends_back_chain(w))
        return step_outermost(w);
    sf_site site = {.rule = sf_entry_rule()};
    sf_site_keeps_registers(&site, true);
    if (w->arrival != SF_INTERRUPTED || w->pc >= SF_NULL_PAGE ||
        !sf_follows_call(&w->source.reader, evaluate(w, site.rule.pc)))
        return sf_cross_gap(w, reason);
    int result = report_code(w, SUREFOOT_FRAME_C, 0);
    return result == SF_GO_ON ? step_c(w, &site) : result;
}

static int step(sf_walker *w)
{
    if (w->arrival == SF_FULL_FRAME && sf_is_interpreter(w->pc))
        return sf_step_interpreted(w, w->fp);
    if (w->thread.deoptimization && sf_is_generated(w->pc))
        return step_deoptimization(w);
    sf_site site;
    int result = sf_site_find(&w->source, w->pc, w->arrival, &site);
    if (result != SF_GO_ON)
        return w->arrival == SF_FULL_FRAME ? result : step_in_unknown_code(w, (surefoot_end)result);
    return site.kind == SF_SITE_COMPILED ? step_compiled(w, &site) : step_unusual(w, &site);
}

/* A failed read gives 0, which can pass for a bci or for the lack of an anchor. So nothing counts
 * of a step in generated code that had one. In C code it can only lead to a gap. */
static int step_unless_it_faults(sf_walker *w)
{
    uint32_t faults = w->source.reader.faults;
    uintptr_t pc = w->pc;
    surefoot_frame *next = w->next;
    bool passed_java_root = w->passed_java_root;
    w->met_generated_code |= sf_is_generated(pc);
    int result = step(w);
    if (!SF_UNLIKELY(w->source.reader.faults != faults && sf_is_generated(pc)))
        return result;
    w->next = next;
    w->passed_java_root = passed_java_root;
    return SUREFOOT_END_FAULT;
}

static void take_cached_frames(sf_walker *w)
{
    if (!sf_is_generated(w->pc)) {
        sf_take_cached_c_frames(w);
        return;
    }
    sf_plan_scan(&w->source, w->mapped, w->sp);
    if (w->arrival == SF_FULL_FRAME && SF_LIKELY(!w->thread.deoptimization))
        sf_take_cached_frames(w);
}

SF_HOT SF_OWN_FRAME surefoot_end sf_walker_run(sf_walker *walker)
{
    uint32_t faults = walker->source.reader.faults;
    /* A rule may read no memory, and so lead on for as long as sp can rise. */
    enum { MAX_STEPS = 1 << 20 };
    int result = SF_GO_ON;
    for (int steps = 0; result == SF_GO_ON; steps++) {
        if (steps == MAX_STEPS)
            return SUREFOOT_END_BAD_FRAME;
        take_cached_frames(walker);
        result = step_unless_it_faults(walker);
    }
    bool faulted = result == SUREFOOT_END_BAD_FRAME && walker->source.reader.faults != faults;
    return faulted ? SUREFOOT_END_FAULT : (surefoot_end)result;
}
