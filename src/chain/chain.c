#include "chain/chain.h"

#include "chain/callees.h"
#include "chain/suspects.h"
#include "chain/unsafe.h"
#include "hotspot/thread.h"
#include "walk/methods.h"

enum { C2_LEVEL = 4 };

typedef struct {
    enum chain_basis basis;
    place at; /* no place for the compiled method alone */
} verdict;

static place method_alone(tree *t)
{
    return (place){tree_enter(t, (place){0}, t->nmethod.method), -1};
}

static bytecode bytecode_of(tree *t, place at)
{
    return at.node && at.bci >= 0 ? bytecode_at(t->work.reader, &at.node->method, (uint32_t)at.bci)
                                  : (bytecode){.kind = BYTECODE_UNKNOWN};
}

static unsigned unsafe_access_at(tree *t, place at)
{
    bytecode code = bytecode_of(t, at);
    callees targets;
    return bytecode_is_call(code.kind) && callees_find(&t->work, &at.node->method, &code, &targets)
               ? unsafe_method_of(t->work.reader, &targets.methods[0]).access
               : 0;
}

/* A record also takes in the code before it that has none, and C2 gives an instruction that merges
 * a load with arithmetic the place of the arithmetic. So a record counts only if its bytecode uses
 * memory, and no other instruction can be the one that does so. */
static bool is_covered(tree *t, const stretch *code, place end)
{
    if (code->later || code->has_strayed || code->ends_in_jump)
        return false;
    if (bytecode_of(t, end).kind == BYTECODE_DATA)
        return code->form == ADDRESS_DISPLACED;
    unsigned access = unsafe_access_at(t, end);
    if (access & code->access & ACCESS_COMPARE_AND_SET)
        return true;
    /* C2 may compute the address of an access, under its record, far ahead of the access. */
    if (t->nmethod.level != C2_LEVEL || code->has_later_code)
        return false;
    /* An exchange whose result is not used becomes an addition. */
    return access & code->access || (access == ACCESS_EXCHANGE && !code->access);
}

/* The safepoint at the end of a loop displaces the record of an access just before it. C2 often
 * has another copy of the access, whose record is a hint. */
static place shared_by_recorded_accesses(tree *t, unsigned access)
{
    place shared = {0};
    for (uint32_t i = 0; i < t->nmethod.record_count; i++) {
        if (!budget_spend(&t->work, BUDGET_SCATTERED_READS))
            return (place){0};
        place at = tree_place_of_scope(t, tree_scope_of_record(t, i));
        if (unsafe_access_at(t, at) & access)
            shared = tree_shared_place(shared, at);
    }
    return shared;
}

/* Only JDK 8 has raw accesses, and addresses them like ordinary ones. An ordinary load cannot be
 * ruled out by the bytecode nearby, since C1 moves loads out of loops. */
static bool is_surely_unsafe(const stretch *code, const suspects *found)
{
    return code->form == ADDRESS_UNSAFE ||
           (found->is_raw && (code->form == ADDRESS_BARE || code->access == ACCESS_STORE));
}

/* Gives no place if the instruction does not look like any Unsafe access that could be there. */
static verdict deduce(tree *t, uintptr_t pc, stretch code, bool is_coarse)
{
    place end = tree_place_of_scope(t, code.scope);
    if (code.ends_in_jump && !bytecode_is_branch(bytecode_of(t, end).kind)) {
        code = stretch_from(t->work.reader, &t->nmethod, pc, true);
        end = tree_place_of_scope(t, code.scope);
    }
    suspects found = suspects_find(t, &code, end, !is_coarse && !code.has_strayed);
    if (!found.shared.node || found.has_rival || !(found.is_raw || code.form == ADDRESS_UNSAFE))
        return (verdict){.basis = CHAIN_APPROXIMATE};
    if (found.has_gap || t->work.reader->faults)
        return (verdict){CHAIN_APPROXIMATE, method_alone(t)};
    bool is_sure = !found.are_several && is_surely_unsafe(&code, &found);
    return (verdict){is_sure ? CHAIN_DEDUCED : CHAIN_APPROXIMATE, found.shared};
}

static verdict judge(tree *t, uintptr_t pc)
{
    bool is_coarse = sf_nmethod_is_coarse(t->work.reader, &t->nmethod);
    stretch code = stretch_from(t->work.reader, &t->nmethod, pc, is_coarse);
    place end = tree_place_of_scope(t, code.scope);
    if (!is_coarse && is_covered(t, &code, end))
        return (verdict){CHAIN_RECORDED, end};
    verdict best = {.basis = CHAIN_APPROXIMATE};
    if (t->nmethod.level != C2_LEVEL && code.access & ~ACCESS_COMPARE_AND_SET)
        best = deduce(t, pc, code, is_coarse);
    else if (t->nmethod.level == C2_LEVEL && !is_coarse && code.form != ADDRESS_DISPLACED &&
             bytecode_is_branch(bytecode_of(t, end).kind))
        best.at = shared_by_recorded_accesses(t, code.access);
    if (best.at.node)
        return best;
    /* The next record may be that of a later access, or of what follows an access of Unsafe's. */
    bool is_of_other_code = unsafe_access_at(t, end)
                                ? code.later > 0
                                : t->nmethod.level != C2_LEVEL && code.form == ADDRESS_UNSAFE;
    bool is_near = !is_coarse && !code.has_strayed && !is_of_other_code;
    return (verdict){CHAIN_APPROXIMATE, is_near ? end : (place){0}};
}

/* Returns how many there are, or 0 if one is no method. */
static uint32_t make_frames(sf_source *source, int8_t level, place at, surefoot_frame *frames)
{
    uint32_t count = 0;
    for (; at.node; at = at.node->call, count++) {
        sf_known_method method;
        if (!sf_method_find(source, at.node->method.address, &method) ||
            !sf_frame_set_bci(&method.frame, &method, at.bci))
            return 0;
        frames[count] = method.frame;
        frames[count].type = at.node->call.node ? SUREFOOT_FRAME_INLINED : SUREFOOT_FRAME_JAVA;
        frames[count].level = level;
    }
    return count;
}

static bool replace_frames(surefoot_stack *stack, const surefoot_frame *frames, uint32_t count)
{
    uint32_t old = 1;
    while (old < stack->count && stack->frames[old - 1].type == SUREFOOT_FRAME_INLINED)
        old++;
    uint32_t callers = stack->count - old;
    if (count == 0 || count + callers > stack->capacity)
        return false;
    memmove(stack->frames + count, stack->frames + old, callers * sizeof *frames);
    memcpy(stack->frames, frames, count * sizeof *frames);
    stack->count = count + callers;
    return true;
}

static enum chain_basis settle(sf_source *source, surefoot_stack *stack, uintptr_t pc)
{
    tree t = {.work = {&source->reader, BUDGET_UNITS}};
    sf_blob blob;
    if (!sf_blob_find(&source->reader, pc, &blob) || !blob.is_nmethod ||
        !sf_nmethod_open(&blob, &t.nmethod) || pc < t.nmethod.frame_complete)
        return CHAIN_NOT_COMPILED;
    place alone = method_alone(&t); /* while the tree has room */
    verdict best = judge(&t, pc);
    surefoot_frame frames[MAX_TREE_NODES];
    uint32_t count = make_frames(source, t.nmethod.level, best.at.node ? best.at : alone, frames);
    if (!replace_frames(stack, frames, count))
        return CHAIN_APPROXIMATE;
    stack->is_inlining_unknown = best.basis == CHAIN_APPROXIMATE;
    return best.basis;
}

enum chain_basis chain_settle(surefoot_stack *stack, uintptr_t pc)
{
    if (stack->count == 0 || stack->frames[0].level <= 0)
        return CHAIN_NOT_COMPILED;
    sf_source source = {.reader.own_stack = sf_current_stack()};
    enum chain_basis basis = settle(&source, stack, pc);
    sf_reader_close(&source.reader);
    return basis;
}
