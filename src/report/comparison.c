/* Joins the methods of two profiles by name, and ranks them once they are judged. */
#include "report/comparison.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "report/comparison_parts.h"
#include "report/ranking.h"

static void choose_unit(struct comparison *comparison)
{
    bool has_times = comparison->profiles[BEFORE]->facts.interval_ns &&
                     comparison->profiles[AFTER]->facts.interval_ns;
    comparison->unit =
        has_times ? UNIT_NANOSECONDS : event_kinds[comparison->profiles[BEFORE]->event].unit;
    if (comparison->unit == UNIT_BYTES && comparison->operations[BEFORE] > 0)
        comparison->most_drift = 0; /* an operation allocates the same on any machine */
    comparison->whole.name = "all";
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        const struct profile *profile = comparison->profiles[side];
        double amount = has_times ? (double)profile->facts.interval_ns : 1;
        amount /= fmax(comparison->operations[side], 1);
        comparison->sample_amounts[side] = amount;
        comparison->whole.self[side] = (double)profile->samples * amount;
        comparison->whole.total[side] = comparison->whole.self[side];
    }
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct change *)left)->name, ((const struct change *)right)->name);
}

static bool append_methods(struct comparison *comparison, size_t side)
{
    struct rank *ranks = rank_methods(comparison->profiles[side]);
    if (!ranks)
        return false;
    for (const struct rank *rank = ranks; rank->total; rank++) {
        struct change *method = &comparison->methods[comparison->method_count++];
        method->name = rank->name;
        method->is_java = rank->is_java;
        method->self[side] = (double)rank->self * comparison->sample_amounts[side];
        method->total[side] = (double)rank->total * comparison->sample_amounts[side];
    }
    free(ranks);
    return true;
}

/* Leaves them sorted by name. */
static bool join_methods(struct comparison *comparison)
{
    size_t most = profile_frame_count(comparison->profiles[BEFORE]) +
                  profile_frame_count(comparison->profiles[AFTER]) + SIDE_COUNT;
    struct change *methods = comparison->methods = calloc(most, sizeof *methods);
    if (!methods || !append_methods(comparison, BEFORE) || !append_methods(comparison, AFTER))
        return false;
    qsort(methods, comparison->method_count, sizeof *methods, by_name);
    size_t kept = 0;
    for (size_t i = 1; i < comparison->method_count; i++) {
        if (by_name(&methods[kept], &methods[i]) != 0) {
            methods[++kept] = methods[i];
            continue;
        }
        methods[kept].is_java |= methods[i].is_java;
        for (size_t side = 0; side < SIDE_COUNT; side++) {
            methods[kept].self[side] += methods[i].self[side];
            methods[kept].total[side] += methods[i].total[side];
        }
    }
    comparison->method_count = kept + 1;
    return true;
}

/* 0 for a name that no sample has. */
static size_t row_of(const struct comparison *comparison, const char *name)
{
    const struct change *found = bsearch(&(struct change){.name = name}, comparison->methods,
                                         comparison->method_count, sizeof *found, by_name);
    return found ? (size_t)(found - comparison->methods) : 0;
}

/* A hardware interrupt is charged to whichever thread it hits. */
static bool is_in_interrupt(const struct profile_frame **frames, size_t depth)
{
    while (depth-- > 0 && strstr(frames[depth]->name, "_[k]"))
        if (fnmatch("asm_sysvec_*", frames[depth]->name, 0) == 0 ||
            strcmp(frames[depth]->name, "asm_common_interrupt_[k]") == 0)
            return true;
    return false;
}

static void place_stack(struct comparison *comparison, size_t which, struct side *side,
                        const struct profile_stack *stack)
{
    const struct profile_frame **frames = profile_frames_of(side->profile, stack, 0);
    size_t place = rank_self_place(side->profile, frames, stack->depth);
    size_t row = place < stack->depth ? side->frame_rows[frames[place]->index]
                                      : row_of(comparison, RANK_NO_JAVA_FRAME);
    side->self_rows[profile_index_of(side->profile, stack)] = row;
    if (is_in_interrupt(frames, stack->depth)) {
        double amount = (double)stack->samples * comparison->sample_amounts[which];
        comparison->methods[row].in_interrupts[which] += amount;
        comparison->whole.in_interrupts[which] += amount;
    }
}

static bool index_side(struct comparison *comparison, size_t which, struct side *side)
{
    const struct profile *profile = side->profile = comparison->profiles[which];
    side->self_rows = calloc(profile_stack_count(profile), sizeof *side->self_rows);
    side->frame_rows = calloc(profile_frame_count(profile), sizeof *side->frame_rows);
    if (!side->self_rows || !side->frame_rows)
        return false;
    for (size_t i = 0; i < profile_frame_count(profile); i++)
        side->frame_rows[i] = row_of(comparison, profile->frames[i]->name);
    for (size_t i = 0; i < profile_stack_count(profile); i++)
        place_stack(comparison, which, side, &profile->stacks[i]);
    return comparison_measure_clumping(side, comparison->method_count);
}

static void clear_side(struct side *side)
{
    free(side->self_rows);
    free(side->frame_rows);
    free(side->clumping);
}

/* The size of a change, shrunk by how far it is from being real. */
static double weight_of(const struct change *change)
{
    double size = fabs(change->net);
    return size < change->noise ? size * pow(size / change->noise, 2) : size;
}

static int by_rank(const void *left, const void *right)
{
    const struct change *a = left;
    const struct change *b = right;
    int order = a->is_real != b->is_real ? b->is_real - a->is_real
                                         : compare_amounts(weight_of(b), weight_of(a));
    return order ? order : by_name(a, b);
}

bool comparison_make(struct comparison *comparison)
{
    struct side sides[SIDE_COUNT] = {0};
    choose_unit(comparison);
    bool ok = join_methods(comparison) && index_side(comparison, BEFORE, &sides[BEFORE]) &&
              index_side(comparison, AFTER, &sides[AFTER]) && comparison_judge(comparison, sides) &&
              comparison_find_lone_paths(comparison);
    if (ok)
        qsort(comparison->methods, comparison->method_count, sizeof *comparison->methods, by_rank);
    clear_side(&sides[BEFORE]);
    clear_side(&sides[AFTER]);
    return ok;
}

void comparison_clear(struct comparison *comparison)
{
    free(comparison->methods);
    free(comparison->paths[BEFORE]);
    free(comparison->paths[AFTER]);
}
