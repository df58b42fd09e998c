#include "chain/tree.h"

const tree_node *tree_enter(tree *t, place call, uintptr_t method)
{
    for (unsigned i = 0; i < t->count; i++)
        if (t->nodes[i].method.address == method && place_equals(t->nodes[i].call, call))
            return &t->nodes[i];
    if (t->count == MAX_TREE_NODES ||
        !sf_method_open(t->work.reader, method, &t->nodes[t->count].method))
        return NULL;
    t->nodes[t->count].call = call;
    return &t->nodes[t->count++];
}

place tree_place_of_scope(tree *t, uint32_t scope)
{
    sf_scope scopes[MAX_TREE_NODES];
    unsigned depth = 0;
    for (; scope; scope = scopes[depth++].caller)
        if (depth == MAX_TREE_NODES ||
            !sf_nmethod_scope(t->work.reader, &t->nmethod, scope, &scopes[depth]))
            return (place){0};
    budget_spend(&t->work, (int64_t)depth * BUDGET_SCATTERED_READS);
    place at = {0};
    while (depth--) {
        at = (place){tree_enter(t, at, scopes[depth].method), scopes[depth].bci};
        if (!at.node)
            break;
    }
    return at;
}

static bool scope_is_at(tree *t, uint32_t number, place at)
{
    sf_scope scope;
    for (; number && at.node; number = scope.caller, at = at.node->call)
        if (!sf_nmethod_scope(t->work.reader, &t->nmethod, number, &scope) || scope.bci != at.bci ||
            scope.method != at.node->method.address)
            return false;
    return !number && !at.node;
}

uint32_t tree_scope_of_record(tree *t, uint32_t index)
{
    uintptr_t record = t->nmethod.records + index * (uintptr_t)sf_vm.record.size;
    return (uint32_t)sf_read_int(t->work.reader, record + sf_vm.record.scope);
}

bool tree_has_record(tree *t, place at)
{
    for (uint32_t i = 0;
         i < t->nmethod.record_count && budget_spend(&t->work, BUDGET_SCATTERED_READS); i++)
        if (scope_is_at(t, tree_scope_of_record(t, i), at))
            return true;
    return false;
}

/* A node is made after that of its caller, so the later of two is no caller of the other. */
place tree_shared_place(place a, place b)
{
    if (!a.node)
        return b;
    while (a.node && b.node && a.node != b.node) {
        if (a.node > b.node)
            a = a.node->call;
        else
            b = b.node->call;
    }
    return (place){a.node == b.node ? a.node : NULL, a.bci == b.bci ? a.bci : -1};
}
