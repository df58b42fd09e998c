/* Stacks begin alike for dozens of frames, which qsort() would compare again and again. This merge
 * sort knows how much neighbours share, and so reads each frame about once. */
#include "report/order.h"

#include <stdlib.h>
#include <string.h>

static int by_name(const void *left, const void *right)
{
    const struct profile_frame *a = *(const struct profile_frame *const *)left;
    const struct profile_frame *b = *(const struct profile_frame *const *)right;
    if (a->method != b->method)
        return strcmp(a->name, b->name);
    return (a->details.line > b->details.line) - (a->details.line < b->details.line);
}

/* For each frame its place in the order, from 1 on. 0 is for the end of a stack. */
static uint32_t *make_keys(const struct profile *profile, enum likeness likeness)
{
    size_t count = profile_frame_count(profile);
    const struct profile_frame **frames = profile_frames(profile);
    uint32_t *keys = frames ? calloc(count + 1, sizeof *keys) : NULL;
    if (keys)
        qsort(frames, count, sizeof(const struct profile_frame *), by_name);
    for (uint32_t i = 0, key = 0; keys && i < count; i++) {
        key += i == 0 || likeness == SAME_DETAILS || frames[i - 1]->method != frames[i]->method ||
               (likeness == SAME_LINE && frames[i - 1]->details.line != frames[i]->details.line);
        keys[frames[i]->index] = key;
    }
    free(frames);
    return keys;
}

static uint32_t key_at(const uint32_t *keys, const struct profile_stack *stack, size_t depth)
{
    return depth < stack->depth ? keys[stack->frames[depth]->index] : 0;
}

/* Both follow the same stack. Leaves the one that comes second as it follows the other. */
static bool comes_first(const uint32_t *keys, struct ordered_stack *a, struct ordered_stack *b)
{
    if (a->shared != b->shared)
        return a->shared > b->shared;
    if (a->key != b->key || !a->key)
        return a->key <= b->key;
    const struct profile_stack *x = a->stack, *y = b->stack;
    size_t most = x->depth < y->depth ? x->depth : y->depth;
    uint32_t shared = a->shared + 1;
    while (shared < most && (x->frames[shared] == y->frames[shared] ||
                             key_at(keys, x, shared) == key_at(keys, y, shared)))
        shared++;
    uint32_t key_of_a = key_at(keys, x, shared), key_of_b = key_at(keys, y, shared);
    if (key_of_a <= key_of_b)
        *b = (struct ordered_stack){y, shared, key_of_b};
    else
        *a = (struct ordered_stack){x, shared, key_of_a};
    return key_of_a <= key_of_b;
}

/* Recurses by halves, so no deeper than a count has bits. */
static void sort(const uint32_t *keys, struct ordered_stack *items, size_t count,
                 struct ordered_stack *spare)
{
    if (count < 2)
        return;
    size_t half = count / 2;
    sort(keys, items, half, spare);
    sort(keys, items + half, count - half, spare);
    struct ordered_stack *a = memcpy(spare, items, half * sizeof *items), *b = items + half;
    for (struct ordered_stack *out = items; a < spare + half;)
        *out++ = b == items + count || comes_first(keys, a, b) ? *a++ : *b++;
}

struct ordered_stack *order_stacks(const struct profile *profile, enum likeness likeness)
{
    size_t count = profile_stack_count(profile);
    uint32_t *keys = make_keys(profile, likeness);
    const struct profile_stack **stacks = profile_stacks(profile);
    struct ordered_stack *spare = calloc(count / 2 + 1, sizeof *spare);
    struct ordered_stack *items = keys && stacks && spare ? calloc(count + 1, sizeof *items) : NULL;
    for (size_t i = 0; items && i < count; i++)
        items[i] = (struct ordered_stack){stacks[i], 0, key_at(keys, stacks[i], 0)};
    if (items)
        sort(keys, items, count, spare);
    free(spare);
    free(stacks);
    free(keys);
    return items;
}
