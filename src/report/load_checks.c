#include "report/load_checks.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/message.h"

enum { LISTED_THREADS = 12 };

bool has_wanted_events(const struct tally *tally, const char *name, unsigned wanted)
{
    unsigned seen = tally->events_seen;
    if (!seen)
        return complain("'%s' has no samples of cpu, wall, alloc or lock", name);
    for (enum jfr_event event = 0; event < JFR_EVENT_COUNT; event++)
        if (wanted & ~seen & 1U << event)
            return complain("'%s' has no %s samples, only %s: record with -e %s", name,
                            event_name(event), events_listed(seen).text, event_name(event));
    return true;
}

/* Gives the first profile the names of the threads of all. */
static const struct profile_thread **all_threads(struct profile *first)
{
    for (const struct profile *other = first->next; other; other = other->next) {
        const struct profile_thread **threads = profile_sorted_threads(other);
        bool ok = threads != NULL;
        for (size_t i = 0; ok && threads[i]; i++)
            ok = profile_thread(first, threads[i]->name, "") != NULL;
        free(threads);
        if (!ok)
            return NULL;
    }
    return profile_sorted_threads(first);
}

static bool complain_of_pattern(const char *pattern, const char *name, struct profile *chain)
{
    const struct profile_thread **threads = all_threads(chain);
    if (!threads)
        return complain_of_memory_for(name);
    char list[LISTED_THREADS * 70] = "none";
    size_t count = 0;
    int used = 0;
    for (size_t i = 0; threads[i]; i++)
        if ((i == 0 || threads[i]->name != threads[i - 1]->name) && count++ < LISTED_THREADS)
            used += sprintf(list + used, "%s'%.60s'", used ? ", " : "", threads[i]->name);
    if (count > LISTED_THREADS)
        sprintf(list + used, " and %zu more", count - LISTED_THREADS);
    free(threads);
    return complain("no thread with samples in '%s' matches '%s': it has %s", name, pattern, list);
}

bool has_selected_samples(const struct tally *tally, const char *name, uint64_t length_ns,
                          struct profile *chain)
{
    if (profile_any_has_samples(chain))
        return true;
    if (filters_time(&tally->selection.filter) && !tally->has_seen_window)
        return complain("'%s' has no sample in that time: it lasts %.2f s", name,
                        (double)length_ns / 1e9);
    if (tally->has_left_out_frames)
        return complain_of_frames(&tally->selection.filter, name);
    if (*tally->selection.filter.labels)
        return complain("no sample of '%s' passes --label%s: a report without it lists the labels",
                        name, tally->selection.thread ? " and --thread" : "");
    return !tally->selection.thread || complain_of_pattern(tally->selection.thread, name, chain);
}
