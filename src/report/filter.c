#include "report/filter.h"

#include <fnmatch.h>
#include <string.h>

#include "common/message.h"

enum { JUDGED = 1, INCLUDED = 2, EXCLUDED = 4 };

/* A name such as "[libc.so.6]" does not match itself as a pattern. */
static bool matches(const char *pattern, const char *name)
{
    return strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0;
}

static bool matches_any(const char *const *patterns, const char *name)
{
    for (; *patterns; patterns++)
        if (matches(*patterns, name))
            return true;
    return false;
}

bool filter_takes_stack(const struct sample_filter *filter, struct profile *profile,
                        const uint32_t *frames, size_t depth)
{
    if (!filters_frames(filter))
        return true;
    unsigned verdicts = filter->included[0] ? 0 : INCLUDED;
    for (size_t i = 0; i < depth; i++) {
        struct profile_frame *method = (struct profile_frame *)profile->frames[frames[i]]->method;
        if (!method->verdict)
            method->verdict = JUDGED | matches_any(filter->included, method->name) * INCLUDED |
                              matches_any(filter->excluded, method->name) * EXCLUDED;
        verdicts |= method->verdict;
    }
    return verdicts & INCLUDED && !(verdicts & EXCLUDED);
}

/* Whether the label with the key of `wanted` matches any pattern for that key. */
static bool has_label_like(const struct sample_filter *filter, const struct profile_thread *thread,
                           const char *wanted)
{
    size_t size = strcspn(wanted, "=") + 1;
    for (size_t i = 0; i < thread->label_count; i++)
        for (const char *const *each = filter->labels; *each; each++)
            if (strncmp(thread->labels[i].whole, wanted, size) == 0 &&
                strncmp(*each, wanted, size) == 0 && matches(*each + size, thread->labels[i].value))
                return true;
    return false;
}

bool filter_takes_labels(const struct sample_filter *filter, const struct profile_thread *thread)
{
    for (const char *const *wanted = filter->labels; *wanted; wanted++)
        if (!has_label_like(filter, thread, *wanted))
            return false;
    return true;
}

struct window filter_window(const struct sample_filter *filter, uint64_t start_ns)
{
    return (struct window){filter->from_ns ? start_ns + filter->from_ns : 0,
                           filter->to_ns ? start_ns + filter->to_ns : UINT64_MAX};
}

static uint64_t samples_before(const struct run *run, uint64_t step_ns, uint64_t time_ns)
{
    if (time_ns <= run->time_ns)
        return 0;
    uint64_t steps = step_ns ? (time_ns - run->time_ns - 1) / step_ns : UINT64_MAX;
    return steps < run->count ? steps + 1 : run->count;
}

void cut_to_window(struct run *run, struct window window)
{
    uint64_t step_ns = run->count > 1 ? run->span_us * UINT64_C(1000) / (run->count - 1) : 0;
    uint64_t skipped = samples_before(run, step_ns, window.from_ns);
    uint64_t reached = samples_before(run, step_ns, window.to_ns);
    run->count = reached > skipped ? reached - skipped : 0;
    run->time_ns += skipped * step_ns;
    run->span_us = run->count ? (uint32_t)((run->count - 1) * step_ns / 1000) : 0;
}

bool complain_of_frames(const struct sample_filter *filter, const char *name)
{
    if (!filter->included[0])
        return complain("--exclude leaves no sample of '%s'", name);
    return complain("no sample of '%s' passes --include%s: a pattern must match a frame's whole "
                    "name, as in 'java.util.HashMap.*' or '*.get'",
                    name, filter->excluded[0] ? " and --exclude" : "");
}
