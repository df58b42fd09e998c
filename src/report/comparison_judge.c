/* Tells real changes from noise. The model of a method's self time, in a program that has not
 * changed, is
 *
 *     after = drift * before * (1 + spread * normal) + sampling error
 *
 * `drift` is the machine's, and common to all methods. `spread` is what compiling and placing the
 * code differently does. Both are estimated from the methods, most of which have not changed. */
#include <math.h>
#include <stdlib.h>

#include "report/comparison_parts.h"
#include "report/ranking.h"

enum { FEWEST_PEERS = 8, NEAR_FRAMES = 3 };

/* The chance that any method is called changed by mistake, and that the whole is. */
static const double FALSE_ALARMS = 0.002;
static const double LEAST_JAVA_SPREAD = 0.02;
static const double LEAST_OTHER_SPREAD = 0.15; /* the JIT, the collector and the kernel */
static const double MOST_SPREAD = 0.3;

struct vote {
    double value, weight;
};

static int by_value(const void *left, const void *right)
{
    return compare_amounts(((const struct vote *)left)->value, ((const struct vote *)right)->value);
}

static double quantile(struct vote *votes, size_t count, double share)
{
    qsort(votes, count, sizeof *votes, by_value);
    double left = 0;
    for (size_t i = 0; i < count; i++)
        left += share * votes[i].weight;
    size_t at = 0;
    while (at + 1 < count && left > votes[at].weight)
        left -= votes[at++].weight;
    return votes[at].value;
}

/* How many standard deviations a normal value strays, either way, with this chance. */
static double deviations_for(double chance)
{
    double z = 0;
    for (int bit = 3; bit > -10; bit--)
        if (erfc((z + ldexp(1, bit)) / M_SQRT2) > chance)
            z += ldexp(1, bit);
    return z;
}

static double samples_of(const struct comparison *comparison, const struct change *change)
{
    return change->self[BEFORE] / comparison->sample_amounts[BEFORE] +
           change->self[AFTER] / comparison->sample_amounts[AFTER];
}

/* What a sample adds to an amount on the first run's machine. */
static double amount_of(const struct comparison *comparison, size_t side)
{
    return comparison->sample_amounts[side] / (side == AFTER ? comparison->drift : 1);
}

/* The best guess at the self amount of both runs, if nothing changed. */
static double level_of(const struct comparison *comparison, const struct change *change)
{
    return samples_of(comparison, change) /
           (1 / amount_of(comparison, BEFORE) + 1 / amount_of(comparison, AFTER));
}

/* Waiting does not scale with the machine's speed, so it has no common factor. */
static bool is_of_waits(const struct comparison *comparison)
{
    return comparison->profiles[BEFORE]->event == JFR_WALL ||
           comparison->profiles[BEFORE]->event == JFR_LOCK;
}

/* The median ratio, of the Java methods if there are enough. No method has more weight than the
 * last of the largest few, so that one which dominates cannot explain its own change away. Returns
 * the relative variance of the result. */
static double find_drift(struct comparison *comparison, struct vote *votes, bool takes_all)
{
    size_t count = 0;
    for (size_t row = 0; row < comparison->method_count; row++) {
        const struct change *method = &comparison->methods[row];
        double samples = samples_of(comparison, method) / mean_weight(comparison->profiles[BEFORE]);
        if (samples >= 20 && method->self[BEFORE] > 0 && method->self[AFTER] > 0 &&
            (takes_all || method->is_java))
            votes[count++] = (struct vote){samples, method->self[AFTER] / method->self[BEFORE]};
    }
    if (count < FEWEST_PEERS || is_of_waits(comparison))
        return INFINITY;
    qsort(votes, count, sizeof *votes, by_value);
    double most_samples = votes[count - FEWEST_PEERS].value;
    double weights = 0;
    double variances = 0;
    for (size_t i = 0; i < count; i++) {
        double samples = votes[i].value;
        votes[i] = (struct vote){votes[i].weight, fmin(samples, most_samples)};
        weights += votes[i].weight;
        variances += pow(votes[i].weight, 2) * (4 / samples + pow(LEAST_JAVA_SPREAD, 2));
    }
    double limit = 1 + comparison->most_drift;
    comparison->common_factor = quantile(votes, count, 0.5);
    comparison->drift = fmin(fmax(comparison->common_factor, 1 / limit), limit);
    return M_PI_2 * variances / pow(weights, 2);
}

static double net_change(const struct change *change, double drift)
{
    return (change->self[AFTER] - change->in_interrupts[AFTER]) / drift -
           (change->self[BEFORE] - change->in_interrupts[BEFORE]);
}

static void find_net_changes(struct comparison *comparison, const struct side sides[SIDE_COUNT])
{
    for (size_t row = 0; row < comparison->method_count; row++) {
        struct change *method = &comparison->methods[row];
        method->net = net_change(method, comparison->drift);
        /* A side with few samples cannot show its clumping, so both have that of all of them. */
        double clumped = 0;
        for (size_t side = 0; side < SIDE_COUNT; side++)
            clumped +=
                sides[side].clumping[row] * method->self[side] / comparison->sample_amounts[side];
        method->variance = clumped * amount_of(comparison, BEFORE) * amount_of(comparison, AFTER);
    }
    comparison->whole.net = net_change(&comparison->whole, comparison->drift);
}

static bool is_well_sampled(const struct comparison *comparison, const struct change *method)
{
    return sqrt(method->variance) < MOST_SPREAD * level_of(comparison, method);
}

/* The least spread at which four in five of the well-sampled methods are where normal ones are. */
static double find_spread(const struct comparison *comparison, struct vote *votes, bool of_java)
{
    double z = deviations_for(0.2);
    size_t count = 0;
    for (size_t row = 0; row < comparison->method_count; row++) {
        const struct change *method = &comparison->methods[row];
        double unexplained = fmax(pow(method->net / z, 2) - method->variance, 0);
        if (method->is_java == of_java && is_well_sampled(comparison, method))
            votes[count++] = (struct vote){sqrt(unexplained) / level_of(comparison, method), 1};
    }
    double least = of_java ? LEAST_JAVA_SPREAD : LEAST_OTHER_SPREAD;
    if (count < FEWEST_PEERS)
        return least;
    return fmin(fmax(quantile(votes, count, 0.8), least), MOST_SPREAD);
}

/* The chance of a false alarm is shared out by time, so that the thousands of methods that hardly
 * run do not blind the test for those that matter. */
static void find_noise(struct comparison *comparison, struct vote *votes, double drift_variance)
{
    double spreads[] = {find_spread(comparison, votes, false),
                        find_spread(comparison, votes, true)};
    struct change *whole = &comparison->whole;
    double all = level_of(comparison, whole);
    double not_java = 0;
    for (size_t row = 0; row < comparison->method_count; row++) {
        struct change *method = &comparison->methods[row];
        double level = level_of(comparison, method);
        double variance = method->variance + pow(spreads[method->is_java] * level, 2);
        double z = deviations_for(FALSE_ALARMS * level / all);
        method->noise = z * sqrt(variance);
        method->noise =
            hypot(method->noise, level * fmin(z * sqrt(drift_variance), comparison->most_drift));
        whole->variance += variance;
        not_java += method->is_java ? 0 : level;
    }
    /* The JVM's own work rises and falls as one. */
    whole->variance += pow(LEAST_OTHER_SPREAD * not_java, 2);
    double z = deviations_for(FALSE_ALARMS);
    whole->noise = hypot(z * sqrt(whole->variance),
                         all * fmin(z * sqrt(drift_variance), comparison->most_drift));
}

/* A method that only failed to speed up with the others is not slower. */
static bool is_beyond_noise(const struct change *change)
{
    return fabs(change->net) > change->noise && change->net * net_change(change, 1) > 0;
}

struct neighbour {
    size_t row, other;
};

static int by_rows(const void *left, const void *right)
{
    const struct neighbour *a = left;
    const struct neighbour *b = right;
    int order = compare_amounts((double)a->row, (double)b->row);
    return order ? order : compare_amounts((double)a->other, (double)b->other);
}

struct neighbourhood {
    double *changes; /* by row: the net change in the self time of its near callers and callees */
    double *waiting; /* by row: the part of its own net change in which it did not run */
    struct neighbour *callers;
    size_t caller_count;
};

static void note_neighbours(struct neighbourhood *near, const struct comparison *comparison,
                            const struct side *side, double amount)
{
    for (size_t index = 0; index < profile_stack_count(side->profile); index++) {
        const struct profile_stack *stack = &side->profile->stacks[index];
        const struct profile_frame **frames = profile_frames_of(side->profile, stack, 0);
        size_t place = rank_self_place(side->profile, frames, stack->depth);
        size_t row = side->self_rows[index];
        size_t first = near->caller_count;
        uint64_t running = profile_samples_in(side->profile, stack, JFR_RUNNING);
        near->waiting[row] += amount * (double)(stack->samples - running);
        if (place == stack->depth || !comparison->methods[row].is_java)
            continue;
        for (size_t up = 1; up <= NEAR_FRAMES && up <= place; up++) {
            size_t caller = side->frame_rows[frames[place - up]->index];
            bool is_new = caller != row && comparison->methods[caller].is_java;
            for (size_t i = first; i < near->caller_count; i++)
                is_new &= near->callers[i].other != caller;
            if (!is_new)
                continue;
            near->changes[caller] += amount * (double)running;
            near->callers[near->caller_count++] = (struct neighbour){row, caller};
        }
    }
}

/* Inlining moves running time between a method and its near callers and callees. A change that
 * theirs cancel by more than half has only moved. The place of a wait is always exact. */
static bool find_moves(struct comparison *comparison, const struct side sides[SIDE_COUNT])
{
    size_t stacks =
        profile_stack_count(sides[BEFORE].profile) + profile_stack_count(sides[AFTER].profile);
    struct neighbourhood near = {calloc(comparison->method_count, sizeof *near.changes),
                                 calloc(comparison->method_count, sizeof *near.waiting),
                                 calloc(stacks * NEAR_FRAMES, sizeof *near.callers), 0};
    bool ok = near.changes && near.waiting && near.callers;
    if (ok) {
        note_neighbours(&near, comparison, &sides[BEFORE], -amount_of(comparison, BEFORE));
        note_neighbours(&near, comparison, &sides[AFTER], amount_of(comparison, AFTER));
        qsort(near.callers, near.caller_count, sizeof *near.callers, by_rows);
        for (size_t i = 0; i < near.caller_count; i++)
            if (i == 0 || by_rows(&near.callers[i - 1], &near.callers[i]) != 0)
                near.changes[near.callers[i].row] +=
                    comparison->methods[near.callers[i].other].net -
                    near.waiting[near.callers[i].other];
    }
    for (size_t row = 0; ok && row < comparison->method_count; row++) {
        struct change *method = &comparison->methods[row];
        method->has_moved = is_beyond_noise(method) && near.changes[row] / method->net < -0.5 &&
                            near.waiting[row] / method->net < 0.5;
    }
    free(near.changes);
    free(near.waiting);
    free(near.callers);
    return ok;
}

static const char *verdict_of(const struct change *method, bool is_time)
{
    if (!method->is_real)
        return method->has_moved ? "moved" : NULL;
    if (method->net > 0)
        return method->total[BEFORE] > 0 ? (is_time ? "slower" : "more") : "new";
    return method->total[AFTER] > 0 ? (is_time ? "faster" : "less") : "gone";
}

static void give_verdicts(struct comparison *comparison)
{
    double sum = 0;
    for (size_t row = 0; row < comparison->method_count; row++) {
        struct change *method = &comparison->methods[row];
        method->is_real = is_beyond_noise(method) && !method->has_moved;
        method->verdict = verdict_of(method, comparison->unit == UNIT_SAMPLES ||
                                                 comparison->unit == UNIT_NANOSECONDS);
        sum += method->is_real ? method->net : 0;
    }
    comparison->whole.is_real = is_beyond_noise(&comparison->whole);
    comparison->real_change = comparison->whole.is_real ? comparison->whole.net : sum;
}

bool comparison_judge(struct comparison *comparison, const struct side sides[SIDE_COUNT])
{
    struct vote *votes = calloc(comparison->method_count, sizeof *votes);
    if (!votes)
        return false;
    comparison->common_factor = comparison->drift = 1;
    double drift_variance = find_drift(comparison, votes, false);
    if (isinf(drift_variance))
        drift_variance = find_drift(comparison, votes, true);
    find_net_changes(comparison, sides);
    find_noise(comparison, votes, drift_variance);
    free(votes);
    /* An allocation or a lock has an exact place, however the code is compiled. */
    if (!event_has_classes(comparison->profiles[BEFORE]->event) && !find_moves(comparison, sides))
        return false;
    give_verdicts(comparison);
    return true;
}
