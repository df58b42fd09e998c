/* Every share is of all samples, incomplete ones too. A line whose facts are lacking is left out.
 */
#include "report/text.h"

#include <inttypes.h>
#include <stdlib.h>

#include "jfr/format.h"
#include "report/figures.h"
#include "report/ranking.h"

enum { SUMMARY_METHODS = 15, SUMMARY_THREADS = 8, SUMMARY_CLASSES = 8, SUMMARY_LABELS = 8 };

static const struct wording {
    const char *heading, *method;
} wordings[] = {
    [JFR_ALLOC] = {"Alloc:", "method that allocates"},
    [JFR_LIVE] = {"Live:", "method that allocated them"},
    [JFR_LOCK] = {"Lock:", "method that waits"},
    [JFR_SWITCHES] = {"Perf event:", "method that waits or is preempted"},
    {"Perf event:", "method"},
};

static const struct wording *wording_of(const struct profile *profile)
{
    return &wordings[profile->event <= JFR_SWITCHES ? profile->event : JFR_SWITCHES + 1];
}

static void write_weighed_samples(const struct profile *profile, FILE *out)
{
    fprintf(out, "%-12s%s, from %" PRIu64 " samples", wording_of(profile)->heading,
            figure_weighed_total(profile).text, profile->draws);
    if (profile->draw_interval)
        fprintf(out, " at an interval of %s", figure_amount(profile, profile->draw_interval).text);
    fputc('\n', out);
    if (profile->untested_bytes)
        fprintf(out, "            Left out: %s that no collection has come to yet\n",
                figure_amount(profile, profile->untested_bytes).text);
}

static void write_samples(const struct profile *profile, FILE *out)
{
    const struct profile_facts *facts = &profile->facts;
    bool is_wall = profile->event == JFR_WALL;
    fprintf(out, "%-12s%" PRIu64, is_wall ? "Wall:" : "Samples:", profile->samples);
    if (facts->interval_ns)
        fprintf(out, "%s of %g ms, covering %.2f ", is_wall ? " samples" : "",
                (double)facts->interval_ns / 1e6, figure_seconds(profile, profile->samples));
    if (!facts->interval_ns)
        fputs(", for which the file gives no interval of time", out);
    else if (is_wall)
        fputs("thread-seconds", out);
    else if (facts->cpu_ns)
        fprintf(out, "s of the %.2f s of CPU time", (double)facts->cpu_ns / 1e9);
    else
        fputs("s of CPU time", out);
    if (facts->jvms > 1)
        fprintf(out, " of %" PRIu64 " JVMs", facts->jvms);
    fputc('\n', out);
    if (profile->joins_intervals)
        fputs(
            "            The recordings' intervals differ, so a longer sample counts as several.\n",
            out);
}

static void write_states(const struct profile *profile, FILE *out)
{
    const char *label = "States:";
    for (size_t state = 0; state < PROFILE_STATE_COUNT; state++) {
        uint64_t samples = profile->samples_in[state];
        if (!samples)
            continue;
        fprintf(out, "%-12s%5.1f%% %9.2f s  %s\n", label, figure_share(profile, samples),
                figure_seconds(profile, samples), figure_state_names[state]);
        label = "";
    }
}

static void write_threads(const struct profile_facts *facts, FILE *out)
{
    if (!facts->perf_threads && !facts->timer_threads && !facts->unsampled_threads)
        return;
    fputs("Threads:    ", out);
    if (facts->perf_threads)
        fprintf(out, "%" PRIu64 " by perf cpu-clock%s", facts->perf_threads,
                facts->timer_threads ? ", " : "");
    if (facts->timer_threads || !facts->perf_threads)
        fprintf(out, "%" PRIu64 " by CPU timers", facts->timer_threads);
    if (facts->timer_threads && facts->interval_ns && facts->interval_ns < facts->tick_ns)
        fprintf(out, ", which fire at most every %g ms: a walk stands for about %g samples",
                (double)facts->tick_ns / 1e6, (double)facts->tick_ns / (double)facts->interval_ns);
    fputc('\n', out);
    if (facts->unsampled_threads)
        fprintf(
            out,
            "            %" PRIu64
            " not sampled: the kernel refused a timer or a perf event; raise ulimit -i and -n\n",
            facts->unsampled_threads);
}

static void write_walks(const struct profile_facts *facts, FILE *out)
{
    if (facts->walks)
        fprintf(out, "Walks:      %" PRIu64 ", mean walk time %.2f us\n", facts->walks,
                (double)facts->walk_ns / (double)facts->walks / 1e3);
}

static void write_incomplete(const struct profile *profile, const struct rank *methods, FILE *out)
{
    fprintf(out, "Incomplete: %.2f%% of the samples\n",
            figure_share(profile, profile->incomplete_samples));
    for (; methods->total; methods++)
        if (methods->marks_incomplete)
            fprintf(out, "            %.2f%% %s\n", figure_share(profile, methods->total),
                    methods->name);
}

static void write_unknown_callees(const struct profile *profile, const struct rank *methods,
                                  FILE *out)
{
    for (; methods->total; methods++)
        if (methods->marks_unknown_callees)
            fprintf(out,
                    "Inlining:   %.2f%% of the samples are in code compiled before the attach, so "
                    "their inlined\n            callees are unknown; record with --recompile to "
                    "resolve them\n",
                    figure_share(profile, methods->total));
}

static void write_dropped(const struct profile_facts *facts, FILE *out)
{
    if (facts->samples_over_memory_limit)
        fprintf(out, "Dropped:    the stacks of %" PRIu64 " samples did not fit; raise memlimit\n",
                facts->samples_over_memory_limit);
}

static void write_methods(const struct profile *profile, const struct rank *method, bool is_summary,
                          FILE *out)
{
    bool is_wall = profile->event == JFR_WALL;
    size_t most = is_summary ? SUMMARY_METHODS : SIZE_MAX;
    if (event_is_weighed(profile->event))
        fprintf(out, "\n   self   total       amount  %s\n", wording_of(profile)->method);
    else
        fputs(is_wall ? "\n   self   total   seconds  mostly           method that runs or waits\n"
                      : "\n   self   total  samples  method\n",
              out);
    for (; (is_summary ? method->self : method->total) && most > 0; method++) {
        if (method->marks_incomplete || method->marks_unknown_callees || method->is_class)
            continue;
        fprintf(out, "%6.1f%% %6.1f%% ", figure_share(profile, method->self),
                figure_share(profile, method->total));
        if (is_wall)
            fprintf(out, "%9.2f  %-15s", figure_seconds(profile, method->self),
                    figure_commonest_state(method));
        else if (event_is_weighed(profile->event))
            fprintf(out, "%12s", figure_amount(profile, method->self).text);
        else
            fprintf(out, "%8" PRIu64, method->self);
        fprintf(out, "  %s%s\n", method->name,
                method->hides_callees ? " " JFR_UNKNOWN_CALLEES : "");
        most--;
    }
}

/* Classes have no self samples, so they come in the order of their totals. */
static void write_classes(const struct profile *profile, const struct rank *rank, bool is_summary,
                          FILE *out)
{
    bool is_lock = profile->event == JFR_LOCK;
    fprintf(out, "\n  share       amount  %s\n",
            is_lock ? "class of the lock" : "mean size  class");
    for (size_t most = is_summary ? SUMMARY_CLASSES : SIZE_MAX; rank->total && most > 0; rank++) {
        if (!rank->is_class)
            continue;
        fprintf(out, "%6.1f%% %12s  ", figure_share(profile, rank->total),
                figure_amount(profile, rank->total).text);
        if (!is_lock)
            fprintf(out, "%9s  ",
                    rank->objects > 0
                        ? amount_in(UNIT_BYTES, (double)rank->total / rank->objects).text
                        : "");
        fprintf(out, "%s\n", rank->name);
        most--;
    }
}

static bool write_labels(const struct profile *profile, bool is_summary, FILE *out)
{
    struct rank *labels = rank_labels(profile);
    if (labels && labels->total)
        fputs("\n  share       amount  label\n", out);
    size_t count = 0;
    for (; labels && labels[count].total; count++)
        if (count < SUMMARY_LABELS || !is_summary)
            fprintf(out, "%6.1f%% %12s  %s\n", figure_share(profile, labels[count].total),
                    figure_amount(profile, labels[count].total).text, labels[count].name);
    if (count > SUMMARY_LABELS && is_summary)
        fprintf(out, "%22sand %zu more\n", "", count - SUMMARY_LABELS);
    free(labels);
    return labels != NULL;
}

static const char *advice_without_samples(const struct profile *profile)
{
    if (profile->event == JFR_LOCK)
        return "no thread waited for a lock";
    if (profile->event == JFR_LIVE && !profile->has_census)
        return "the JVM was killed, or is still running, and had not yet listed its live objects";
    if (profile->event == JFR_LIVE && profile->untested_bytes)
        return "record for longer, or run 'jcmd PID GC.run' before the end";
    return "run the program for longer, or shorten the interval";
}

static bool write_thread_table(const struct profile *profile, bool is_summary, FILE *out)
{
    struct rank *threads = rank_threads(profile, is_summary);
    if (!threads)
        return false;
    fputs("\n  share   running   seconds  mostly           thread\n", out);
    size_t count = 0;
    for (const struct rank *thread = threads; thread->total; thread++) {
        if (count++ >= SUMMARY_THREADS && is_summary)
            continue;
        fprintf(out, "%6.1f%% %9.2f %9.2f  %-15s  %.*s", figure_share(profile, thread->self),
                figure_seconds(profile, thread->self_in[JFR_RUNNING]),
                figure_seconds(profile, thread->self), figure_commonest_state(thread),
                thread->name_length, thread->name);
        fprintf(out, thread->names > 1 ? "* (%zu names)\n" : "\n", thread->names);
    }
    if (count > SUMMARY_THREADS && is_summary)
        fprintf(out, "%46sand %zu more\n", "", count - SUMMARY_THREADS);
    free(threads);
    return true;
}

/* The facts of the sampler are the same for all events, and come with the first. */
static bool write_profile(const struct profile *profile, bool is_first, bool is_summary, FILE *out)
{
    struct rank *methods = rank_methods(profile);
    if (!methods)
        return false;
    bool is_wall = profile->event == JFR_WALL;
    (event_is_weighed(profile->event) ? write_weighed_samples : write_samples)(profile, out);
    if (is_wall)
        write_states(profile, out);
    if (is_first) {
        write_threads(&profile->facts, out);
        write_walks(&profile->facts, out);
    }
    write_incomplete(profile, methods, out);
    write_unknown_callees(profile, methods, out);
    if (is_first)
        write_dropped(&profile->facts, out);
    if (profile->samples)
        write_methods(profile, methods, is_summary, out);
    else
        fprintf(out, "\nNo samples: %s.\n", advice_without_samples(profile));
    if (profile->samples && event_has_classes(profile->event))
        write_classes(profile, methods, is_summary, out);
    free(methods);
    return (!is_wall || !profile->samples || write_thread_table(profile, is_summary, out)) &&
           write_labels(profile, is_summary, out);
}

static bool write_chain(const struct profile *chain, bool is_summary, FILE *out)
{
    for (const struct profile *profile = chain; profile; profile = profile->next) {
        if (!write_profile(profile, profile == chain, is_summary, out))
            return false;
        if (profile->next)
            fputc('\n', out);
    }
    return true;
}

bool text_write(const struct profile *profile, FILE *out)
{
    return write_chain(profile, false, out);
}

bool text_write_summary(const struct profile *profile, FILE *out)
{
    return write_chain(profile, true, out);
}
