/* A set of stacks that keeps their common beginnings once. A real program's stacks then take a
 * tenth of the room. Frames and stacks are numbers here. */
#ifndef SUREFOOT_REPORT_CALL_TREE_H
#define SUREFOOT_REPORT_CALL_TREE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CALL_TREE_END 0x80000000U

/* A stack's last node has CALL_TREE_END and the stack's number as its label. Any other has a frame.
 */
struct call_node {
    uint32_t parent, label;
};

/* Begins zeroed. Node 0 is the root, and a node comes after its parent. */
struct call_tree {
    struct call_node *nodes;
    size_t node_count;

    /* private */
    size_t node_capacity;
    uint32_t *branches; /* a hash table of the first node that each stack added */
    size_t branch_mask, stack_count;
};

/* Adds the stack that goes on from the node `start` with `frames`, and puts each frame's node in
 * its place. Returns the stack's last node, or 0 if memory ran out. A new stack gets the next
 * number. */
uint32_t call_tree_add(struct call_tree *tree, uint32_t start, uint32_t *frames, size_t count);

/* For each stack, by its number, its place in a walk that goes depth first. A stack then shares
 * with the one before it all but the nodes that it added. An array to free(), or NULL. */
uint32_t *call_tree_places(const struct call_tree *tree);

/* Frees what only call_tree_add() needs, which may then be called no more. */
void call_tree_finish(struct call_tree *tree);

void call_tree_clear(struct call_tree *tree);

#endif
