/* Reads chunk after chunk into a profile for each event. Only the profiles outlast a chunk. */
#include "report/load.h"

#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/message.h"
#include "common/room.h"
#include "report/collapsed_input.h"
#include "report/load_checks.h"
#include "report/samples.h"

/* A recording lists all its live objects again and again, and only the last time counts. */
struct census {
    struct recording_id recording;
    uint64_t start_ns, offset; /* of its chunk */
};

struct load {
    const char *name;
    struct jfr_reader reader;
    struct origin origin;
    struct tally tally;
    uint64_t start_ns, end_ns; /* of all chunks. Only a filter of time needs them. */
    struct cpu_time_samples cpu_time;
    uint64_t cpu_time_interval_ns; /* what those were counted at, until their mean is known */
    bool is_partial;
    void *recordings[JFR_EVENT_COUNT]; /* trees of struct recording_id */
    struct census *censuses;
    size_t census_count, census_capacity;
};

static int compare_recordings(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct recording_id));
}

static void add_time(struct profile *profile, const struct load *load)
{
    struct window window = load->tally.window;
    uint64_t start_ns =
        load->reader.start_ns > window.from_ns ? load->reader.start_ns : window.from_ns;
    uint64_t end_ns = load->origin.end_ns < window.to_ns ? load->origin.end_ns : window.to_ns;
    if (start_ns > end_ns)
        return;
    uint64_t unseen_ns =
        start_ns >= profile->start_ns && start_ns < profile->end_ns ? profile->end_ns : start_ns;
    profile->duration_ns += end_ns > unseen_ns ? end_ns - unseen_ns : 0;
    if (!profile->end_ns || start_ns < profile->start_ns)
        profile->start_ns = start_ns;
    if (end_ns > profile->end_ns)
        profile->end_ns = end_ns;
}

static bool add_facts(struct load *load, enum jfr_event event)
{
    struct profile *profile = load->tally.profiles[event];
    add_time(profile, load);
    if (!profile->jvm && *load->origin.jvm)
        profile->jvm = profile_text(profile, load->origin.jvm);
    if (!profile->program && *load->origin.program)
        profile->program = profile_text(profile, load->origin.program);
    struct profile_facts facts = load->origin.facts;
    if (filters_time(&load->tally.selection.filter))
        facts.cpu_ns = 0; /* it is of the whole recording */
    uint64_t interval = load->origin.intervals[event];
    facts.interval_ns =
        profile->samples || event_is_weighed(event) ? profile->facts.interval_ns : interval;
    profile->draw_interval =
        !profile->facts.jvms || profile->draw_interval == interval ? interval : 0;
    facts.jvms = !tfind(&load->origin.recording, &load->recordings[event], compare_recordings);
    profile_add_facts(profile, &facts);
    if (!facts.jvms)
        return true;
    struct recording_id *id = malloc(sizeof *id);
    if (id)
        *id = load->origin.recording;
    if (id && tsearch(id, &load->recordings[event], compare_recordings))
        return true;
    free(id);
    return false;
}

/* Surefoot's recordings have the events that were on, and others those of which they have samples.
 */
static bool note_events(struct load *load, unsigned *events)
{
    for (enum jfr_event event = 0; event < JFR_EVENT_COUNT; event++) {
        if (load->origin.recorder == RECORDER_SUREFOOT && load->origin.intervals[event])
            *events |= 1U << event;
        if (*events & 1U << event && !add_facts(load, event))
            return false;
    }
    return true;
}

/* Joined recordings may come in any order. What is wrong with the file is told when it is read. */
static void find_times(struct load *load)
{
    struct jfr_reader reader = load->reader;
    load->start_ns = UINT64_MAX;
    while (jfr_read_header_alone(&reader)) {
        uint64_t end_ns = reader.start_ns + reader.duration_ns;
        load->start_ns = reader.start_ns < load->start_ns ? reader.start_ns : load->start_ns;
        load->end_ns = end_ns > load->end_ns ? end_ns : load->end_ns;
    }
    if (reader.stream)
        rewind(reader.stream);
}

static void note_chunk(struct load *load)
{
    const struct origin *origin = &load->origin;
    if (origin->has_cpu_time_samples)
        load->cpu_time_interval_ns = origin->intervals[JFR_CPU];
    load->cpu_time.count += origin->cpu_time.count;
    load->cpu_time.period_ns += origin->cpu_time.period_ns;
    load->cpu_time.lost += origin->cpu_time.lost;
}

/* A whole census is better than a later one that is cut short. */
static bool note_census(struct load *load)
{
    struct census found = {load->origin.recording, load->reader.start_ns, load->reader.offset};
    if (!load->origin.census || !(load->tally.selection.events & 1U << JFR_LIVE))
        return true;
    for (size_t i = load->census_count; i-- > 0;) {
        struct census *known = &load->censuses[i];
        if (compare_recordings(&known->recording, &found.recording) != 0)
            continue;
        if (found.start_ns >= known->start_ns && !load->reader.is_partial)
            *known = found;
        return true;
    }
    if (!make_room(&load->censuses, &load->census_capacity, load->census_count + 1, sizeof found))
        return false;
    load->censuses[load->census_count++] = found;
    return true;
}

static bool is_last_census(const struct load *load, uint64_t offset)
{
    for (size_t i = 0; i < load->census_count; i++)
        if (load->censuses[i].offset == offset)
            return true;
    return false;
}

/* `reader` is one that has read nothing yet. */
static bool load_censuses(struct load *load, struct jfr_reader reader)
{
    bool has_memory = true;
    if (reader.stream)
        rewind(reader.stream);
    for (size_t left = load->census_count;
         left > 0 && has_memory && jfr_read_chunk(&reader) == JFR_GOT_CHUNK;) {
        struct origin origin = {0};
        if (!is_last_census(load, reader.offset))
            continue;
        left--;
        has_memory = origin_read(&origin, &reader, load->tally.selection.locator) &&
                     tally_samples(&load->tally, &reader, &origin, true) == TALLY_OK;
        load->tally.profiles[JFR_LIVE]->has_census = true;
        load->tally.profiles[JFR_LIVE]->untested_bytes += origin.untested_bytes;
    }
    jfr_reader_clear(&reader);
    return has_memory || complain_of_memory_for(load->name);
}

static bool load_chunk(struct load *load)
{
    if (!origin_read(&load->origin, &load->reader, load->tally.selection.locator))
        return complain_of_memory_for(load->name);
    if (load->origin.format > JFR_FORMAT_VERSION)
        return complain("'%s' has format %" PRIu64 ", and this Surefoot reads up to format %d: use "
                        "a newer Surefoot",
                        load->name, load->origin.format, JFR_FORMAT_VERSION);
    note_chunk(load);
    unsigned earlier_events = load->tally.events_seen;
    load->tally.events_seen = 0;
    enum tally_outcome outcome = tally_samples(&load->tally, &load->reader, &load->origin, false);
    if (outcome == TALLY_UNLIKE_UNITS)
        return complain("'%s' joins a recording that states its interval with one that does not: "
                        "report on each alone",
                        load->name);
    if (outcome != TALLY_OK || !note_events(load, &load->tally.events_seen) || !note_census(load))
        return complain_of_memory_for(load->name);
    load->tally.events_seen |= earlier_events;
    return true;
}

static bool load_chunks(struct load *load)
{
    if (filters_time(&load->tally.selection.filter))
        find_times(load);
    load->tally.window = filter_window(&load->tally.selection.filter, load->start_ns);
    struct jfr_reader unused = load->reader;
    enum jfr_progress progress;
    while ((progress = jfr_read_chunk(&load->reader)) == JFR_GOT_CHUNK)
        if (!load_chunk(load))
            return false;

    jfr_reader_clear(&load->reader);
    if (load->census_count && !load_censuses(load, unused))
        return false;

    load->is_partial = progress == JFR_BROKEN;
    const struct tally *tally = &load->tally;
    bool has_samples = false;
    for (enum jfr_event event = 0; event < JFR_EVENT_COUNT; event++)
        has_samples |= tally->profiles[event]->samples != 0;
    if (progress == JFR_REFUSED)
        return complain("'%s' %s", load->name, load->reader.problem);
    if (progress == JFR_BROKEN && !has_samples && (!tally->events_seen || tally->lost_samples))
        return complain("'%s' %s, and has no whole sample", load->name, load->reader.problem);
    if (progress == JFR_BROKEN)
        complain("'%s' %s; the report has what is whole", load->name, load->reader.problem);
    if (tally->lost_samples && !load->reader.is_being_written)
        complain("%" PRIu64 " samples of '%s' are left out, because their stacks are not whole",
                 tally->lost_samples, load->name);
    if (load->cpu_time.lost)
        complain("the JDK lost %" PRIu64
                 " CPU-time samples while it recorded '%s', and kept %" PRIu64,
                 load->cpu_time.lost, load->name, load->cpu_time.count);
    return true;
}

/* A recorder's clock for samples and that for chunks may differ a little. */
static void widen_to_runs(struct profile *profile)
{
    for (size_t i = 0; i < profile->runs.count; i++) {
        struct run run = runs_at(&profile->runs, i);
        uint64_t end_ns = run.time_ns + run.span_us * UINT64_C(1000);
        if (run.time_ns < profile->start_ns || !profile->end_ns)
            profile->start_ns = run.time_ns;
        profile->end_ns = end_ns > profile->end_ns ? end_ns : profile->end_ns;
    }
}

static void finish_profiles(const struct load *load, struct profile *chain)
{
    for (struct profile *profile = chain; profile; profile = profile->next) {
        call_tree_finish(&profile->tree);
        widen_to_runs(profile);
        profile->is_partial = load->is_partial;
        if (profile->event == JFR_CPU && load->cpu_time.count && !profile->joins_intervals &&
            profile->facts.interval_ns == load->cpu_time_interval_ns)
            profile->facts.interval_ns = mean_period_ns(&load->cpu_time);
    }
}

/* Takes the profiles that are wanted and present out of the tally. */
static struct profile *take_chain(struct tally *tally)
{
    struct profile *chain = NULL;
    for (size_t event = JFR_EVENT_COUNT; event-- > 0;) {
        if (tally->selection.events & tally->events_seen & 1U << event) {
            tally->profiles[event]->next = chain;
            chain = tally->profiles[event];
            tally->profiles[event] = NULL;
        }
    }
    return chain;
}

static bool make_profiles(struct load *load)
{
    for (enum jfr_event event = 0; event < JFR_EVENT_COUNT; event++) {
        load->tally.profiles[event] = profile_new();
        if (!load->tally.profiles[event])
            return complain_of_memory_for(load->name);
        load->tally.profiles[event]->event = event;
    }
    return true;
}

static struct profile *load_recording(struct jfr_reader reader, const char *name,
                                      const struct selection *selection)
{
    struct load load = {.name = name, .reader = reader, .tally.selection = *selection};
    if (!selection->events)
        load.tally.selection.events = ALL_EVENTS;
    struct profile *chain = NULL;
    if (make_profiles(&load) && load_chunks(&load) &&
        has_wanted_events(&load.tally, name, selection->events))
        chain = take_chain(&load.tally);
    finish_profiles(&load, chain);
    if (chain && !selection->may_be_empty &&
        !has_selected_samples(&load.tally, name, load.end_ns - load.start_ns, chain)) {
        profile_free(chain);
        chain = NULL;
    }
    jfr_reader_clear(&load.reader);
    free(load.censuses);
    for (size_t event = 0; event < JFR_EVENT_COUNT; event++) {
        profile_free(load.tally.profiles[event]);
        tdestroy(load.recordings[event], free);
    }
    return chain;
}

struct profile *profile_load(int fd, const char *name, const struct selection *selection)
{
    return load_recording((struct jfr_reader){.fd = fd, .may_map = selection->may_map}, name,
                          selection);
}

struct profile *profile_load_stream(FILE *in, const char *name, const struct selection *selection)
{
    char start[sizeof JFR_MAGIC];
    bool is_recording =
        fread(start, sizeof start, 1, in) && memcmp(start, JFR_MAGIC, sizeof start) == 0;
    rewind(in);
    return is_recording ? load_recording((struct jfr_reader){.stream = in}, name, selection)
                        : collapsed_load(in, name, selection);
}
