/* Finds the stacks that disappeared or appeared. In sorted order, the stack of the other side that
 * shares most frames with a given one is next to where that would be. */
#include <stdlib.h>
#include <string.h>

#include "report/comparison_parts.h"
#include "report/order.h"

struct route {
    const struct profile_frame **frames;
    size_t depth;
};

static struct route route_of(const struct profile *profile, const struct profile_stack *stack)
{
    return (struct route){profile_frames_of(profile, stack, 0), stack->depth};
}

static size_t shared_depth(struct route a, struct route b)
{
    size_t depth = 0;
    while (depth < a.depth && depth < b.depth &&
           strcmp(a.frames[depth]->name, b.frames[depth]->name) == 0)
        depth++;
    return depth;
}

static bool precedes(struct route a, struct route b)
{
    size_t depth = shared_depth(a, b);
    return depth < b.depth &&
           (depth == a.depth || strcmp(a.frames[depth]->name, b.frames[depth]->name) < 0);
}

static int largest_first(const void *left, const void *right)
{
    const struct lone_path *a = left;
    const struct lone_path *b = right;
    int order = compare_amounts((double)b->samples, (double)a->samples);
    return order ? order : (a->stack > b->stack) - (a->stack < b->stack);
}

/* A place in the other side's stacks, which only moves on. */
struct cursor {
    const struct profile *profile;
    const struct ordered_stack *next;
    const struct profile_stack *passed; /* the one before `next` */
};

static size_t depth_known_to(struct cursor *other, struct route route)
{
    for (; other->next->stack; other->next++) {
        if (!precedes(route_of(other->profile, other->next->stack), route))
            break;
        other->passed = other->next->stack;
    }
    const struct profile_stack *next = other->next->stack;
    size_t above = other->passed ? shared_depth(route, route_of(other->profile, other->passed)) : 0;
    size_t below = next ? shared_depth(route, route_of(other->profile, next)) : 0;
    return above > below ? above : below;
}

static size_t collect(const struct profile *profile, const struct ordered_stack *own,
                      struct cursor other, struct lone_path *paths)
{
    size_t count = 0;
    size_t shared_with_last_path = 0;
    for (; own->stack; own++) {
        if (own->shared < shared_with_last_path)
            shared_with_last_path = own->shared;
        size_t depth = 1 + depth_known_to(&other, route_of(profile, own->stack));
        if (depth > own->stack->depth)
            continue;
        if (shared_with_last_path < depth) {
            paths[count++] = (struct lone_path){own->stack, depth, 0};
            shared_with_last_path = depth;
        }
        paths[count - 1].samples += own->stack->samples;
    }
    qsort(paths, count, sizeof *paths, largest_first);
    return count;
}

bool comparison_find_lone_paths(struct comparison *comparison)
{
    const struct profile *const *profiles = comparison->profiles;
    struct ordered_stack *stacks[SIDE_COUNT] = {order_by_name(profiles[BEFORE], SAME_METHOD),
                                                order_by_name(profiles[AFTER], SAME_METHOD)};
    bool ok = stacks[BEFORE] && stacks[AFTER];
    for (size_t side = 0; ok && side < SIDE_COUNT; side++) {
        struct lone_path *paths = calloc(profile_stack_count(profiles[side]), sizeof *paths);
        struct cursor other = {profiles[!side], stacks[!side], NULL};
        comparison->paths[side] = paths;
        ok = paths != NULL;
        if (ok)
            comparison->path_counts[side] = collect(profiles[side], stacks[side], other, paths);
    }
    free(stacks[BEFORE]);
    free(stacks[AFTER]);
    return ok;
}
