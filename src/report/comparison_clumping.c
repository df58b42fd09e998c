/* Samples that are near in time are alike, so a count varies more than a Poisson count does. This
 * cuts a recording into blocks, and sees how a method's share varies from one block to the next.
 * The largest steps are left out: a phase begins and ends in every run, and is no noise. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "report/comparison_parts.h"

enum { BLOCKS = 32, STEPS = BLOCKS - 1, KEPT_STEPS = STEPS - 4, SHORTEST_LATE_WALK = 4 };

/* Of the sum of the squared steps, the kept ones have this much if the steps are normal. */
static const double KEPT_SHARE = 0.52;

struct moment {
    struct run run;
    uint64_t phase_ns; /* its time, modulo the interval */
};

static int ascending(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int earliest_first(const void *left, const void *right)
{
    return ascending(((const struct moment *)left)->run.time_ns,
                     ((const struct moment *)right)->run.time_ns);
}

static int by_walk(const void *left, const void *right)
{
    const struct moment *a = left;
    const struct moment *b = right;
    if (a->run.stack != b->run.stack)
        return ascending(a->run.stack, b->run.stack);
    return a->phase_ns != b->phase_ns ? ascending(a->phase_ns, b->phase_ns) : earliest_first(a, b);
}

static int smallest_first(const void *left, const void *right)
{
    return compare_amounts(*(const double *)left, *(const double *)right);
}

static void spread_run(const struct run *run, const uint64_t ends[BLOCKS], double counts[BLOCKS])
{
    double span_ns = 1e3 * run->span_us + 1;
    double done = 0;
    for (size_t block = 0; block < BLOCKS && done < 1; block++) {
        if (ends[block] <= run->time_ns)
            continue;
        double reached = fmin((double)(ends[block] - run->time_ns) / span_ns, 1);
        counts[block] += (reached - done) * (double)run->count;
        done = reached;
    }
}

struct history {
    double counts[BLOCKS];
    double samples;
    double squared_walks; /* the sum, over its walks, of the square of the samples of each */
};

static double variance_of_blocks(const struct history *own, const struct history *all)
{
    double share = own->samples / all->samples;
    double squares[STEPS];
    for (size_t i = 0; i < STEPS; i++) {
        double expected = share * (all->counts[i + 1] - all->counts[i]);
        squares[i] = pow(own->counts[i + 1] - own->counts[i] - expected, 2);
    }
    qsort(squares, STEPS, sizeof *squares, smallest_first);
    double sum = 0;
    for (size_t i = 0; i < KEPT_STEPS; i++)
        sum += squares[i];
    return sum / KEPT_SHARE / (2 * STEPS) * BLOCKS;
}

/* Blocks have equally many runs, so the gaps between joined recordings take none. */
static void fill_blocks(const struct side *side, struct moment *moments, struct history *histories,
                        struct history *all)
{
    size_t count = side->profile->runs.count;
    qsort(moments, count, sizeof *moments, earliest_first);
    uint64_t ends[BLOCKS] = {[STEPS] = UINT64_MAX};
    for (size_t block = 0; block < STEPS; block++)
        ends[block] = moments[(block + 1) * count / BLOCKS].run.time_ns;
    for (size_t i = 0; i < count; i++) {
        const struct run *run = &moments[i].run;
        struct history *own = &histories[side->self_rows[run->stack]];
        spread_run(run, ends, own->counts);
        spread_run(run, ends, all->counts);
        own->samples += (double)run->count;
        all->samples += (double)run->count;
    }
}

/* A late signal counts for several samples, which are written exactly an interval apart. Two or
 * three separate ones often are by chance. */
static void weigh_walks(const struct side *side, struct moment *moments, struct history *histories)
{
    size_t count = side->profile->runs.count;
    qsort(moments, count, sizeof *moments, by_walk);
    double length = 0;
    double samples = 0;
    for (size_t i = 0; i < count; i++) {
        const struct run *run = &moments[i].run;
        length++;
        samples += (double)run->count;
        if (i + 1 < count && moments[i + 1].run.stack == run->stack &&
            moments[i + 1].run.time_ns - run->time_ns == side->profile->facts.interval_ns)
            continue;
        histories[side->self_rows[run->stack]].squared_walks +=
            samples * samples / (length < SHORTEST_LATE_WALK ? length : 1);
        length = samples = 0;
    }
}

static bool waits_for_jvm(const struct profile *profile, const struct profile_stack *stack)
{
    static const char *const prefixes[] = {"Monitor::", "Mutex::", "Safepoint"};
    const struct profile_frame **frames = profile_frames_of(profile, stack, 0);
    for (size_t at = stack->depth; at-- > 0 && !frames[at]->is_java;)
        for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
            if (strncmp(frames[at]->name, prefixes[i], strlen(prefixes[i])) == 0)
                return true;
    return false;
}

/* A thread that waits for a CPU or for the collector stays wherever it was, so its whole run is one
 * draw. Where the program itself waits is no matter of chance. A weighed sample is one draw too. */
static void weigh_stalls(const struct side *side, struct history *histories)
{
    const struct profile *profile = side->profile;
    for (size_t i = 0; i < profile->runs.count; i++) {
        struct run run = runs_at(&profile->runs, i);
        if (run.state == JFR_RUNNING || waits_for_jvm(profile, &profile->stacks[run.stack]))
            histories[side->self_rows[run.stack]].squared_walks += pow((double)run.count, 2);
    }
}

bool comparison_measure_clumping(struct side *side, size_t rows)
{
    const struct profile *profile = side->profile;
    uint64_t interval_ns = profile->facts.interval_ns;
    struct moment *moments = calloc(profile->runs.count + 1, sizeof *moments);
    struct history *histories = calloc(rows, sizeof *histories);
    struct history all = {0};
    side->clumping = calloc(rows, sizeof *side->clumping);
    bool ok = moments && histories && side->clumping;
    if (ok && profile->runs.count) {
        for (size_t i = 0; i < profile->runs.count; i++) {
            struct run run = runs_at(&profile->runs, i);
            moments[i] = (struct moment){run, interval_ns ? run.time_ns % interval_ns : 0};
        }
        fill_blocks(side, moments, histories, &all);
        if (profile->event == JFR_CPU)
            weigh_walks(side, moments, histories);
        else
            weigh_stalls(side, histories);
    }
    for (size_t row = 0; ok && row < rows; row++) {
        const struct history *own = &histories[row];
        side->clumping[row] = 1;
        if (own->samples > 0)
            side->clumping[row] =
                fmax(fmax(variance_of_blocks(own, &all), own->squared_walks) / own->samples, 1);
    }
    free(moments);
    free(histories);
    return ok;
}
