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

/* The last node of the stack, which gets the next number if it is new. 0 if memory ran out. */
uint32_t call_tree_add(struct call_tree *tree, const uint32_t *frames, size_t depth);

void call_tree_clear(struct call_tree *tree);

#endif
