#include "chain/suspects.h"

#include "chain/callees.h"
#include "chain/unsafe.h"

enum { MAX_STEPS = 1024 };

typedef struct {
    place at;
    unsigned passed; /* accesses from here to the end of the stretch */
    unsigned raw;    /* how many of them may have a constant in their address */
} step;

typedef struct {
    tree *tree;
    sf_reader *reader;
    const stretch *code;
    bool records_are_dense;
    suspects found;
    unsigned count;
    step steps[MAX_STEPS];
} search;

static void add_step(search *s, step next)
{
    unsigned displaced = next.raw < s->code->later_displaced ? next.raw : s->code->later_displaced;
    if (next.passed > s->code->later_bare + displaced)
        return;
    for (const step *old = s->steps; old < s->steps + s->count; old++)
        if (place_equals(old->at, next.at) && old->passed == next.passed && old->raw == next.raw)
            return;
    if (s->count < MAX_STEPS)
        s->steps[s->count++] = next;
    else
        s->found.has_gap = true;
}

/* Steps through a method; start with `code` zeroed. */
static bool next_bytecode(search *s, const tree_node *node, bytecode *code)
{
    uint32_t bci = code->bci + code->length;
    if (bci >= node->method.code.size)
        return false;
    *code = bytecode_at(s->reader, &node->method, bci);
    bool is_read =
        code->kind != BYTECODE_UNKNOWN && budget_spend(&s->tree->work, 1 + code->jump_count);
    s->found.has_gap |= !is_read;
    return is_read;
}

static void add_returns(search *s, const tree_node *node, step from)
{
    s->found.has_gap |= !node;
    for (bytecode code = {0}; node && next_bytecode(s, node, &code);)
        if (code.kind == BYTECODE_RETURN)
            add_step(s, (step){{node, (int32_t)code.bci}, from.passed, from.raw});
}

static void pass_access(search *s, step call, unsafe_method method)
{
    suspects *found = &s->found;
    if (method.access & s->code->access && call.passed >= s->code->later_unsafe) {
        found->are_several |= found->shared.node && !place_equals(found->shared, call.at);
        found->shared = tree_shared_place(found->shared, call.at);
        found->is_raw = method.is_raw;
    }
    call.passed += method.access != ACCESS_COMPARE_AND_SET;
    call.raw += method.is_raw;
    add_step(s, call);
}

static void pass_call(search *s, step call, const bytecode *code)
{
    callees targets;
    if (!callees_find(&s->tree->work, &call.at.node->method, code, &targets)) {
        s->found.has_gap = true;
        return;
    }
    for (const sf_method *target = targets.methods; target < targets.methods + targets.count;
         target++) {
        unsafe_method method = unsafe_method_of(s->reader, target);
        if (method.is_intrinsic)
            pass_access(s, call, method);
        else if (sf_method_is_native(s->reader, target))
            add_step(s, call);
        else
            add_returns(s, tree_enter(s->tree, call.at, target->address), call);
    }
}

static void note_rival(search *s, bytecode_kind kind)
{
    s->found.has_rival |= (kind == BYTECODE_DATA && s->code->form == ADDRESS_DISPLACED) ||
                          (kind == BYTECODE_OBJECT && s->code->form != ADDRESS_UNSAFE);
}

static bool may_return_in_several_ways(search *s, const tree_node *node, const bytecode *call)
{
    callees targets;
    if (!callees_find(&s->tree->work, &node->method, call, &targets))
        return true;
    tree_node callee = {.method = targets.methods[0]};
    unsigned returns = 0;
    for (bytecode code = {0}; next_bytecode(s, &callee, &code);)
        returns += code.kind == BYTECODE_RETURN;
    return targets.count > 1 || returns > 1;
}

/* Where paths meet, a record may be that of the jump which ends just one of them. */
static bool is_barred(search *s, place at)
{
    if (!s->records_are_dense ||
        bytecode_at(s->reader, &at.node->method, (uint32_t)at.bci).kind == BYTECODE_PLAIN)
        return false;
    unsigned ways_in = at.bci == 0;
    for (bytecode code = {0}; next_bytecode(s, at.node, &code);)
        if (bytecode_leads_to(s->reader, &code, (uint32_t)at.bci))
            ways_in +=
                1 + (bytecode_is_call(code.kind) && may_return_in_several_ways(s, at.node, &code));
    return ways_in == 1 && tree_has_record(s->tree, at);
}

static void step_back(search *s, step from)
{
    const tree_node *node = from.at.node;
    if (from.at.bci == 0 && node->call.node)
        add_step(s, (step){node->call, from.passed, from.raw});
    for (bytecode code = {0}; next_bytecode(s, node, &code);) {
        if (!bytecode_leads_to(s->reader, &code, (uint32_t)from.at.bci))
            continue;
        step before = {{node, (int32_t)code.bci}, from.passed, from.raw};
        note_rival(s, code.kind);
        if (bytecode_is_call(code.kind))
            pass_call(s, before, &code);
        else
            add_step(s, before);
    }
}

suspects suspects_find(tree *t, const stretch *code, place end, bool records_are_dense)
{
    search s = {
        .tree = t, .reader = t->work.reader, .code = code, .records_are_dense = records_are_dense};
    if (code->end == STRETCH_TO_RETURN) {
        add_returns(&s, tree_enter(t, (place){0}, t->nmethod.method), (step){0});
    } else if (end.node && end.bci >= 0) {
        note_rival(&s, bytecode_at(s.reader, &end.node->method, (uint32_t)end.bci).kind);
        add_step(&s, (step){.at = end});
    }
    unsigned ends = s.count;
    for (unsigned i = 0; i < s.count; i++)
        if (i < ends || !is_barred(&s, s.steps[i].at))
            step_back(&s, s.steps[i]);
    s.found.has_gap |= t->work.left <= 0;
    return s.found;
}
