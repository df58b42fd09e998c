/* The part of a compiled method's inlining tree that has been looked at. */
#ifndef CHAIN_TREE_H
#define CHAIN_TREE_H

#include "chain/budget.h"
#include "hotspot/method.h"
#include "hotspot/nmethod.h"

enum { MAX_TREE_NODES = 256 };

/* The moment before the instruction at `bci` runs. `node` is NULL for no place. */
typedef struct {
    const struct tree_node *node;
    int32_t bci;
} place;

typedef struct tree_node {
    sf_method method;
    place call; /* no place for the compiled method itself */
} tree_node;

typedef struct {
    budget work;
    sf_nmethod nmethod;
    unsigned count;
    tree_node nodes[MAX_TREE_NODES];
} tree;

static inline bool place_equals(place a, place b)
{
    return a.node == b.node && a.bci == b.bci;
}

/* The one node for `method` inlined at `call`. NULL if it is no method, or the tree is full. */
const tree_node *tree_enter(tree *t, place call, uintptr_t method);

place tree_place_of_scope(tree *t, uint32_t scope);

uint32_t tree_scope_of_record(tree *t, uint32_t index);

bool tree_has_record(tree *t, place at);

/* The innermost method that both are in, with a negative bci if they differ within it. If `a` is
 * no place, this is `b`. */
place tree_shared_place(place a, place b);

#endif
