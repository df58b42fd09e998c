#include "report/figures.h"

#include <stdio.h>

const char *const figure_state_names[PROFILE_STATE_COUNT] = {
    [JFR_RUNNING] = "running",     [JFR_WAITING_IN_NATIVE] = "in native wait",
    [JFR_SLEEPING] = "sleeping",   [JFR_IN_OBJECT_WAIT] = "in Object.wait",
    [JFR_PARKED] = "parked",       [JFR_BLOCKED_ON_MONITOR] = "blocked on lock",
    [PROFILE_WAITING] = "waiting",
};

const char *figure_commonest_state(const struct rank *rank)
{
    size_t commonest = 0;
    for (size_t state = 1; state < PROFILE_STATE_COUNT; state++)
        if (rank->self_in[state] > rank->self_in[commonest])
            commonest = state;
    return rank->self ? figure_state_names[commonest] : "";
}

double figure_seconds(const struct profile *profile, uint64_t samples)
{
    return (double)samples * (double)profile->facts.interval_ns / 1e9;
}

double figure_share(const struct profile *profile, uint64_t samples)
{
    return profile->samples ? 100.0 * (double)samples / (double)profile->samples : 0;
}

struct amount_text figure_amount(const struct profile *profile, uint64_t samples)
{
    return profile->facts.interval_ns
               ? amount_in(UNIT_NANOSECONDS, 1e9 * figure_seconds(profile, samples))
               : amount_in(event_kinds[profile->event].unit, (double)samples);
}

struct amount_phrase figure_weighed_total(const struct profile *profile)
{
    static const char *const endings[JFR_EVENT_COUNT] = {
        [JFR_ALLOC] = "allocated", [JFR_LIVE] = "still alive", [JFR_LOCK] = "of waiting"};
    struct amount_phrase phrase;
    const char *words = endings[profile->event];
    snprintf(phrase.text, sizeof phrase.text, "%s %s",
             figure_amount(profile, profile->samples).text,
             words ? words : event_name(profile->event));
    return phrase;
}
