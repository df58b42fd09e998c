/* The nodes that one stack adds lie in a row. So a child is either the next node or the first of a
 * row, and only those need a hash table. */
#include "report/call_tree.h"

#include "common/room.h"

static uint32_t kind_of(uint32_t label)
{
    return label < CALL_TREE_END ? label : CALL_TREE_END;
}

static bool is_child(const struct call_node *node, uint32_t parent, uint32_t kind)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): realloc keeps the nodes */
    return node->parent == parent && kind_of(node->label) == kind;
}

static size_t hash_of(uint32_t parent, uint32_t kind)
{
    return ((uint64_t)parent << 32 | kind) * 0x9e3779b97f4a7c15U >> 32;
}

static uint32_t *branch_slot(const struct call_tree *tree, uint32_t parent, uint32_t kind)
{
    for (size_t slot = hash_of(parent, kind);; slot++) {
        uint32_t *branch = &tree->branches[slot & tree->branch_mask];
        if (!*branch || is_child(&tree->nodes[*branch], parent, kind))
            return branch;
    }
}

static bool grow_branches(struct call_tree *tree)
{
    size_t mask = 2 * tree->branch_mask + 1;
    uint32_t *branches = calloc(mask + 1, sizeof *branches);
    if (!branches)
        return false;
    free(tree->branches);
    tree->branches = branches;
    tree->branch_mask = mask;
    for (uint32_t i = 1; i < tree->node_count; i++) {
        if (tree->nodes[i].parent == i - 1)
            continue;
        size_t slot = hash_of(tree->nodes[i].parent, kind_of(tree->nodes[i].label));
        while (branches[slot & mask])
            slot++;
        branches[slot & mask] = i;
    }
    return true;
}

/* For one more stack. The node after the last can then be read, and is nobody's child. */
static bool make_room_for(struct call_tree *tree, size_t depth)
{
    if (tree->node_count + depth + 3 >= CALL_TREE_END ||
        !make_room(&tree->nodes, &tree->node_capacity, tree->node_count + depth + 3,
                   sizeof *tree->nodes))
        return false;
    if (!tree->node_count)
        tree->nodes[tree->node_count++] = (struct call_node){0};
    tree->nodes[tree->node_count] = (struct call_node){.parent = UINT32_MAX};
    return 3 * tree->stack_count < tree->branch_mask || grow_branches(tree);
}

static uint32_t add_node(struct call_tree *tree, uint32_t parent, uint32_t label)
{
    tree->nodes[tree->node_count] = (struct call_node){parent, label};
    return (uint32_t)tree->node_count++;
}

static uint32_t add_row(struct call_tree *tree, uint32_t parent, uint32_t *frames, size_t count)
{
    for (size_t i = 0; i < count; i++)
        parent = frames[i] = add_node(tree, parent, frames[i]);
    return add_node(tree, parent, CALL_TREE_END | (uint32_t)tree->stack_count++);
}

uint32_t call_tree_add(struct call_tree *tree, uint32_t start, uint32_t *frames, size_t count)
{
    if (!make_room_for(tree, count))
        return 0;
    uint32_t node = start;
    for (size_t i = 0; i <= count; i++) {
        uint32_t kind = i < count ? frames[i] : CALL_TREE_END;
        uint32_t child = node + 1;
        /* Either may be a cache miss, so the two are begun together. */
        __builtin_prefetch(&tree->branches[hash_of(node, kind) & tree->branch_mask]);
        if (!is_child(&tree->nodes[child], node, kind)) {
            uint32_t *branch = branch_slot(tree, node, kind);
            if (!*branch) {
                *branch = (uint32_t)tree->node_count;
                return add_row(tree, node, frames + i, count - i);
            }
            child = *branch;
        }
        node = child;
        if (i < count)
            frames[i] = node;
    }
    return node;
}

/* Counts the stacks below each node, and then shares out each node's places among its children.
 * Both passes go through memory in order, which a real walk would not. */
uint32_t *call_tree_places(const struct call_tree *tree)
{
    const struct call_node *nodes = tree->nodes;
    uint32_t *numbers = calloc(tree->node_count + 1, sizeof *numbers);
    uint32_t *places = numbers ? calloc(tree->stack_count + 1, sizeof *places) : NULL;
    if (places) {
        for (size_t node = tree->node_count; node-- > 1;) {
            numbers[node] += nodes[node].label >= CALL_TREE_END;
            numbers[nodes[node].parent] += numbers[node];
        }
        numbers[0] = 0;
        for (size_t node = 1; node < tree->node_count; node++) {
            uint32_t first_place = numbers[nodes[node].parent];
            numbers[nodes[node].parent] += numbers[node];
            numbers[node] = first_place;
            if (nodes[node].label >= CALL_TREE_END)
                places[nodes[node].label - CALL_TREE_END] = first_place;
        }
    }
    free(numbers);
    return places;
}

void call_tree_finish(struct call_tree *tree)
{
    free(tree->branches);
    tree->branches = NULL;
}

void call_tree_clear(struct call_tree *tree)
{
    free(tree->nodes);
    free(tree->branches);
}
