/* All amounts of one table have the same unit, so that they can be compared by eye. */
#include "report/comparison_text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "report/amount.h"
#include "report/figures.h"

enum { SUMMARY_METHODS = 15, SUMMARY_PATHS = 5, SUMMARY_FRAMES = 4, FEWEST_PATH_SAMPLES = 10 };

struct table {
    const struct comparison *comparison;
    bool is_summary;
    FILE *out;
    double scale;
    int decimals;
    char unit[sizeof "samples/op"];
};

static void choose_scale(struct table *table)
{
    const struct comparison *comparison = table->comparison;
    double most = fmax(comparison->whole.self[BEFORE], comparison->whole.self[AFTER]);
    bool is_per_operation = comparison->operations[BEFORE] > 0;
    struct scale scale = scale_for(comparison->unit, most, 100);
    table->scale = 1 / scale.size;
    table->decimals = (int)fmax(4 - floor(log10(most * table->scale)), 0);
    if (!*scale.name && !is_per_operation)
        table->decimals = 0;
    const char *counted = comparison->unit == UNIT_SAMPLES ? "samples" : "events";
    snprintf(table->unit, sizeof table->unit, "%s%s", *scale.name ? scale.name : counted,
             is_per_operation ? "/op" : "");
}

static void write_side(const struct table *table, size_t side)
{
    const struct comparison *comparison = table->comparison;
    const struct profile *profile = comparison->profiles[side];
    fprintf(table->out, "%-12s%.*f %s in %s: %" PRIu64 " %s samples",
            side == BEFORE ? "Before:" : "After:", table->decimals,
            comparison->whole.self[side] * table->scale, table->unit, comparison->files[side],
            event_is_weighed(profile->event) ? profile->draws : profile->samples,
            event_name(profile->event));
    if (profile->facts.interval_ns)
        fprintf(table->out, " of %g ms", (double)profile->facts.interval_ns / 1e6);
    fprintf(table->out, ", %.2f%% incomplete\n",
            figure_share(profile, profile->incomplete_samples));
}

static void write_whole(const struct comparison *comparison, FILE *out)
{
    const struct change *whole = &comparison->whole;
    double percent = 100 / whole->self[BEFORE];
    size_t real = 0;
    while (real < comparison->method_count && comparison->methods[real].is_real)
        real++;
    fprintf(out, "Change:     %+.1f%% as measured\n",
            (whole->self[AFTER] - whole->self[BEFORE]) * percent);
    fprintf(out, "Drift:      %+.1f%% is common to the methods, and is put down to the machine\n",
            100 * (comparison->drift - 1));
    double interrupts = (whole->in_interrupts[AFTER] - whole->in_interrupts[BEFORE]) * percent;
    if (fabs(interrupts) >= 0.05)
        fprintf(out, "            %+.1f%% is in hardware interrupts, which are the machine's too\n",
                interrupts);
    fprintf(out, "Net:        %+.1f%%, with a noise of %.1f%%\n", whole->net * percent,
            whole->noise * percent);
    fprintf(out, "Real:       %+.1f%%", comparison->real_change * percent);
    if (whole->is_real)
        fputs(", the net change\n", out);
    else if (real)
        fprintf(out, ", in the %zu method%s that changed beyond the noise\n", real,
                real > 1 ? "s" : "");
    else
        fputs(": nothing changed beyond the noise\n", out);
}

struct remarks comparison_remarks(const struct comparison *comparison)
{
    const struct profile *const *profiles = comparison->profiles;
    double lengths[] = {(double)profiles[BEFORE]->duration_ns / 1e9,
                        (double)profiles[AFTER]->duration_ns / 1e9};
    double shorter = fmin(lengths[BEFORE], lengths[AFTER]);
    struct remarks all = {0};
    if (comparison->unit == UNIT_SAMPLES)
        snprintf(all.texts[all.count++], sizeof *all.texts,
                 "A file gives no interval of time, so both are taken to have the same.");
    if (comparison->operations[BEFORE] <= 0 && shorter > 0 &&
        fmax(lengths[BEFORE], lengths[AFTER]) > 1.5 * shorter)
        snprintf(
            all.texts[all.count++], sizeof *all.texts,
            "The recordings last %.3g s and %.3g s. Unless both did the same work, give --ops.",
            lengths[BEFORE], lengths[AFTER]);
    if (comparison->common_factor != comparison->drift)
        snprintf(all.texts[all.count++], sizeof *all.texts,
                 "The typical method changed by %+.1f%%, which is more than --drift allows:\n"
                 "the work, the machine or the JVM differs.",
                 100 * (comparison->common_factor - 1));
    return all;
}

static void write_remarks(const struct comparison *comparison, FILE *out)
{
    struct remarks remarks = comparison_remarks(comparison);
    for (size_t i = 0; i < remarks.count; i++) {
        char *rest = remarks.texts[i];
        for (const char *label = "Remark:"; rest; label = "")
            fprintf(out, "%-12s%s\n", label, strsep(&rest, "\n"));
    }
}

static void write_methods(const struct table *table)
{
    const struct comparison *comparison = table->comparison;
    fprintf(table->out, "\n%10s%10s%10s%10s%10s  verdict  method, in %s\n", "before", "after",
            "net", "noise", "total", table->unit);
    for (size_t i = 0, shown = 0; i < comparison->method_count; i++) {
        const struct change *method = &comparison->methods[i];
        bool is_minor = !method->is_real && (shown >= SUMMARY_METHODS || method->noise <= 0);
        if (table->is_summary && is_minor)
            continue;
        int decimals = table->decimals;
        double scale = table->scale;
        double total = method->total[AFTER] / comparison->drift - method->total[BEFORE];
        fprintf(table->out, " %9.*f %9.*f %+9.*f %9.*f %+9.*f  %-7s  %s\n", decimals,
                method->self[BEFORE] * scale, decimals, method->self[AFTER] * scale, decimals,
                method->net * scale, decimals, method->noise * scale, decimals, total * scale,
                method->verdict ? method->verdict : "-", method->name);
        shown++;
    }
}

static void write_paths(const struct table *table, size_t side)
{
    const struct comparison *comparison = table->comparison;
    for (size_t i = 0; i < comparison->path_counts[side]; i++) {
        const struct lone_path *path = &comparison->paths[side][i];
        bool is_minor =
            i >= SUMMARY_PATHS ||
            (double)path->samples < FEWEST_PATH_SAMPLES * mean_weight(comparison->profiles[side]) ||
            path->samples < comparison->profiles[side]->samples / 200;
        if (table->is_summary && is_minor)
            return;
        if (i == 0)
            fprintf(table->out, "\n%10s  stacks that %s\n", table->unit,
                    side == BEFORE ? "disappeared" : "appeared");
        size_t first =
            table->is_summary && path->depth > SUMMARY_FRAMES ? path->depth - SUMMARY_FRAMES : 0;
        fprintf(table->out, "%10.*f  %s", table->decimals,
                (double)path->samples * comparison->sample_amounts[side] * table->scale,
                first ? "...;" : "");
        const struct profile_frame **frames =
            profile_frames_of(comparison->profiles[side], path->stack, first);
        for (size_t at = first; at < path->depth; at++)
            fprintf(table->out, "%s%c", frames[at]->name, at + 1 < path->depth ? ';' : '\n');
    }
}

void comparison_write_text(const struct comparison *comparison, bool is_summary, FILE *out)
{
    struct table table = {.comparison = comparison, .is_summary = is_summary, .out = out};
    choose_scale(&table);
    write_side(&table, BEFORE);
    write_side(&table, AFTER);
    write_whole(comparison, out);
    write_remarks(comparison, out);
    write_methods(&table);
    write_paths(&table, BEFORE);
    write_paths(&table, AFTER);
}
