/* Goes through the call tree depth first. Siblings that are alike are gone through as one. */
#include "report/order.h"

#include <string.h>

#include "common/room.h"

struct visit {
    uint32_t node, key, depth;
};

struct tour {
    const struct profile *profile;
    uint32_t *keys; /* by frame: its place in the order, from 1 on */
    uint32_t *first_child, *next_sibling;
    struct visit *ahead; /* the next one is last */
    size_t ahead_count, ahead_capacity;
};

static int by_name(const void *left, const void *right)
{
    const struct profile_frame *a = *(const struct profile_frame *const *)left;
    const struct profile_frame *b = *(const struct profile_frame *const *)right;
    if (a->method != b->method)
        return strcmp(a->name, b->name);
    return (a->details.line > b->details.line) - (a->details.line < b->details.line);
}

static bool make_keys(struct tour *tour, enum likeness likeness)
{
    size_t count = profile_frame_count(tour->profile);
    const struct profile_frame **frames = calloc(count + 1, sizeof(void *));
    tour->keys = frames ? calloc(count + 1, sizeof *tour->keys) : NULL;
    for (size_t i = 0; tour->keys && i < count; i++)
        frames[i] = tour->profile->frames[i];
    if (tour->keys)
        qsort(frames, count, sizeof(void *), by_name);
    for (uint32_t i = 0, key = 0; tour->keys && i < count; i++) {
        key += i == 0 || frames[i - 1]->method != frames[i]->method ||
               (likeness == SAME_LINE && frames[i - 1]->details.line != frames[i]->details.line);
        tour->keys[frames[i]->index] = key;
    }
    free(frames);
    return tour->keys != NULL;
}

static bool link_children(struct tour *tour)
{
    const struct call_tree *tree = &tour->profile->tree;
    tour->first_child = calloc(tree->node_count + 1, sizeof(uint32_t));
    tour->next_sibling = calloc(tree->node_count + 1, sizeof(uint32_t));
    if (!tour->first_child || !tour->next_sibling)
        return false;
    for (uint32_t node = 1; node < tree->node_count; node++) {
        uint32_t *first = &tour->first_child[tree->nodes[node].parent];
        tour->next_sibling[node] = *first;
        *first = node;
    }
    return true;
}

static int last_first(const void *left, const void *right)
{
    const struct visit *a = left, *b = right;
    return (a->key < b->key) - (a->key > b->key);
}

static bool push(struct tour *tour, struct visit visit)
{
    if (!make_room(&tour->ahead, &tour->ahead_capacity, tour->ahead_count + 1, sizeof visit))
        return false;
    tour->ahead[tour->ahead_count++] = visit;
    return true;
}

/* Puts their children in the place of the next visit and of those that are like it. */
static bool descend(struct tour *tour)
{
    const struct call_node *nodes = tour->profile->tree.nodes;
    size_t end = tour->ahead_count, begin = end;
    struct visit next = tour->ahead[end - 1];
    while (begin > 0 && tour->ahead[begin - 1].key == next.key &&
           tour->ahead[begin - 1].depth == next.depth) {
        for (uint32_t node = tour->first_child[tour->ahead[--begin].node]; node;
             node = tour->next_sibling[node]) {
            uint32_t key = nodes[node].label < CALL_TREE_END ? tour->keys[nodes[node].label] : 0;
            if (!push(tour, (struct visit){node, key, next.depth + 1}))
                return false;
        }
    }
    size_t count = tour->ahead_count - end;
    memmove(tour->ahead + begin, tour->ahead + end, count * sizeof next);
    tour->ahead_count = begin + count;
    if (count > 1)
        qsort(tour->ahead + begin, count, sizeof next, last_first);
    return true;
}

static bool go_round(struct tour *tour, struct ordered_stack *out)
{
    if (!push(tour, (struct visit){.key = 1, .depth = 0}))
        return false;
    for (uint32_t shared = 0; tour->ahead_count > 0;) {
        struct visit next = tour->ahead[tour->ahead_count - 1];
        if (next.depth > 0 && next.depth - 1 < shared)
            shared = next.depth - 1;
        if (next.key && !descend(tour))
            return false;
        if (next.key)
            continue;
        uint32_t index = tour->profile->tree.nodes[next.node].label - CALL_TREE_END;
        *out++ = (struct ordered_stack){&tour->profile->stacks[index], shared};
        shared = UINT32_MAX;
        tour->ahead_count--;
    }
    return true;
}

struct ordered_stack *order_by_name(const struct profile *profile, enum likeness likeness)
{
    struct tour tour = {.profile = profile};
    struct ordered_stack *order = calloc(profile_stack_count(profile) + 1, sizeof *order);
    bool ok = order && make_keys(&tour, likeness) && link_children(&tour) && go_round(&tour, order);
    free(tour.keys);
    free(tour.first_child);
    free(tour.next_sibling);
    free(tour.ahead);
    if (ok)
        return order;
    free(order);
    return NULL;
}

struct ordered_stack *order_by_frame(const struct profile *profile)
{
    size_t count = profile_stack_count(profile);
    uint32_t *places = call_tree_places(&profile->tree);
    struct ordered_stack *order = places ? calloc(count + 1, sizeof *order) : NULL;
    for (size_t i = 0, last_node = 0; order && i < count; i++) {
        const struct profile_stack *stack = &profile->stacks[i];
        uint32_t added = (uint32_t)(stack->last_node - last_node - 1);
        order[places[i]] = (struct ordered_stack){stack, stack->depth - added};
        last_node = stack->last_node;
    }
    free(places);
    return order;
}

void order_fetch_ahead(const struct profile *profile, const struct ordered_stack *order, size_t at)
{
    enum { AHEAD = 6 };
    if (at + 2 * AHEAD >= profile_stack_count(profile))
        return;
    __builtin_prefetch(order[at + 2 * AHEAD].stack);
    const struct call_node *last = &profile->tree.nodes[order[at + AHEAD].stack->last_node];
    __builtin_prefetch(last);
    __builtin_prefetch(last - (order[at + AHEAD].stack->depth - order[at + AHEAD].shared));
}
