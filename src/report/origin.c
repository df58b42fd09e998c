/* Surefoot states its settings in each chunk. The JDK and async-profiler state theirs as text, in
 * jdk.ActiveSetting events, and async-profiler only in its first chunk. So a chunk that begins when
 * the one before it ended inherits what it does not state. */
#include "report/origin.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/events.h"

enum { ASYNC_PROFILER_CPU_NS = 10000000, ASYNC_PROFILER_WALL_NS = 50000000 }; /* its defaults */

struct async_profiler_settings {
    bool has_event;
    bool event_is_wall, event_is_no_time; /* it also samples by counters, such as cache-misses */
    uint64_t interval, wall;
};

struct search {
    struct origin *origin;
    const struct jfr_reader *reader;
    struct locator *locator;
    const struct jfr_class *samples;
    bool is_ours;
    struct jfr_cursor events; /* those after the one that is being read */
    struct async_profiler_settings async;
};

static bool read_settings(struct search *search, const struct jfr_record *event)
{
    struct origin *origin = search->origin;
    origin->recorder = RECORDER_SUREFOOT;
    origin->format = jfr_number_of(event, "format");
    origin->recording.pid = jfr_number_of(event, "pid");
    origin->recording.start = jfr_number_of(event, "recordingStart");
    origin->intervals[JFR_CPU] = jfr_number_of(event, "cpuInterval");
    origin->intervals[JFR_WALL] = jfr_number_of(event, "wallInterval");
    origin->facts.tick_ns = jfr_number_of(event, "tick");
    return true;
}

/* A later Surefoot may have more events. */
static bool read_sampler(struct search *search, const struct jfr_record *event)
{
    char *name = jfr_text_of(event, "event");
    enum jfr_event sampled = name ? event_named(name, strlen(name)) : JFR_EVENT_COUNT;
    if (sampled < JFR_EVENT_COUNT)
        search->origin->intervals[sampled] = jfr_number_of(event, "interval");
    free(name);
    return name != NULL;
}

static bool read_census(struct search *search, const struct jfr_record *event)
{
    search->origin->census = search->events.at;
    search->origin->untested_bytes = jfr_number_of(event, "untested");
    return true;
}

static bool read_statistics(struct search *search, const struct jfr_record *event)
{
    struct profile_facts *facts = &search->origin->facts;
    facts->cpu_ns += jfr_number_of(event, "cpuTime");
    facts->walks += jfr_number_of(event, "walks");
    facts->walk_ns += jfr_number_of(event, "walkTime");
    facts->perf_threads += jfr_number_of(event, "perfThreads");
    facts->timer_threads += jfr_number_of(event, "timerThreads");
    facts->other_threads += jfr_number_of(event, "otherThreads");
    facts->unsampled_threads += jfr_number_of(event, "unsampledThreads");
    facts->samples_over_memory_limit += jfr_number_of(event, "samplesOverMemoryLimit");
    return true;
}

static bool read_library(struct search *search, const struct jfr_record *event)
{
    char *name = jfr_text_of(event, "name");
    char *path = jfr_text_of(event, "path");
    char *build_id = jfr_text_of(event, "buildId");
    struct jfr_library library = {name, path, build_id, jfr_number_of(event, "size"),
                                  jfr_number_of(event, "modified")};
    bool ok = name && path && build_id &&
              search->locator->learn(search->locator, &library, search->reader->offset);
    free(name);
    free(path);
    free(build_id);
    return ok;
}

static bool read_jvm_information(struct search *search, const struct jfr_record *event)
{
    struct origin *origin = search->origin;
    if (!search->is_ours)
        origin->recording = (struct recording_id){jfr_number_of(event, "pid"),
                                                  jfr_number_of(event, "jvmStartTime")};
    char *version = jfr_text_of(event, "jvmVersion");
    char *arguments = jfr_text_of(event, "javaArguments");
    bool ok = version && arguments;
    if (ok) {
        /* The JDK goes on to say who built it, and when. */
        const char *rest = strstr(version, " for ");
        snprintf(origin->jvm, sizeof origin->jvm, "%.*s", rest ? (int)(rest - version) : -1,
                 version);
        snprintf(origin->program, sizeof origin->program, "%s", arguments);
    }
    free(version);
    free(arguments);
    return ok;
}

static bool read_cpu_time_sample(struct search *search, const struct jfr_record *event)
{
    struct cpu_time_samples *sum = &search->origin->cpu_time;
    sum->count++;
    sum->period_ns += jfr_span_ns(search->reader, (int64_t)jfr_number_of(event, "samplingPeriod"));
    return true;
}

static bool read_loss(struct search *search, const struct jfr_record *event)
{
    search->origin->cpu_time.lost += (uint32_t)jfr_number_of(event, "lostSamples");
    return true;
}

/* The JDK writes "20 ms" or "20000000 ns". 0 for anything else. */
static uint64_t period_ns(const char *text)
{
    static const struct {
        const char *name;
        uint64_t ns;
    } units[] = {{"ns", 1}, {"us", 1000}, {"ms", 1000000}, {"s", 1000000000}, {"m", 60000000000}};
    char *unit;
    uint64_t number = strtoull(text, &unit, 10);
    unit += strspn(unit, " ");
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (strcmp(unit, units[i].name) == 0)
            return number * units[i].ns;
    return 0;
}

static bool counts_cpu_time(const char *event)
{
    static const char *const names[] = {"", "cpu", "cpu-clock", "ctimer", "itimer"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(event, names[i]) == 0)
            return true;
    return false;
}

static void apply_setting(struct search *search, bool is_of_samples, const char *name,
                          const char *value)
{
    struct async_profiler_settings *async = &search->async;
    if (strcmp(name, "event") == 0) {
        async->has_event = true;
        async->event_is_wall = strcmp(value, "wall") == 0;
        async->event_is_no_time = !counts_cpu_time(value);
    } else if (is_of_samples && strcmp(name, "interval") == 0) {
        async->interval = strtoull(value, NULL, 10);
    } else if (is_of_samples && strcmp(name, "wall") == 0) {
        async->wall = strtoull(value, NULL, 10);
    } else if (is_of_samples && strcmp(name, "period") == 0 &&
               !search->origin->has_cpu_time_samples) {
        search->origin->intervals[JFR_CPU] = period_ns(value);
    }
}

static bool read_active_setting(struct search *search, const struct jfr_record *event)
{
    char *name = jfr_text_of(event, "name");
    char *value = jfr_text_of(event, "value");
    bool ok = name && value;
    if (ok)
        apply_setting(search, search->samples && jfr_number_of(event, "id") == search->samples->id,
                      name, value);
    free(name);
    free(value);
    return ok;
}

static void adopt(struct origin *origin, const struct async_profiler_settings *async)
{
    uint64_t cpu = async->interval ? async->interval : ASYNC_PROFILER_CPU_NS;
    uint64_t wall = async->wall || !async->event_is_wall ? async->wall : async->interval;
    origin->recorder = RECORDER_ASYNC_PROFILER;
    origin->intervals[JFR_CPU] = async->event_is_no_time ? 0 : cpu;
    origin->intervals[JFR_WALL] = wall ? wall : ASYNC_PROFILER_WALL_NS;
}

enum { MOST_KINDS = 6 };

struct kind {
    const struct jfr_class *type;
    bool (*read)(struct search *search, const struct jfr_record *event);
};

static bool read_events(struct search *search, const struct jfr_reader *reader,
                        const struct kind kinds[MOST_KINDS])
{
    search->events = reader->events;
    struct jfr_cursor body;
    struct jfr_record event;
    for (uint64_t type_id; jfr_take_event(&search->events, &type_id, &body);)
        for (const struct kind *kind = kinds; kind < kinds + MOST_KINDS; kind++)
            if (kind->type && kind->type->id == type_id &&
                jfr_read_event(reader, &body, kind->type, &event) && !kind->read(search, &event))
                return false;
    return true;
}

bool origin_read(struct origin *origin, const struct jfr_reader *reader, struct locator *locator)
{
    if (reader->start_ns != origin->end_ns)
        *origin = (struct origin){.recording.start = reader->start_ns};
    origin->facts = (struct profile_facts){0};
    origin->cpu_time = (struct cpu_time_samples){0};
    origin->census = NULL;
    origin->end_ns = reader->start_ns + reader->duration_ns;

    const struct jfr_catalog *catalog = &reader->catalog;
    const struct kind ours[MOST_KINDS] = {
        {jfr_class_named(catalog, JFR_SETTINGS), read_settings},
        {jfr_class_named(catalog, JFR_STATISTICS), read_statistics},
        {jfr_class_named(catalog, JFR_SAMPLER), read_sampler},
        {jfr_class_named(catalog, JFR_CENSUS), read_census},
        {locator ? jfr_class_named(catalog, JFR_LIBRARY) : NULL, read_library},
        {jfr_class_named(catalog, JFR_JVM_INFORMATION), read_jvm_information}};
    const struct kind others[MOST_KINDS] = {
        {jfr_class_named(catalog, JFR_CPU_TIME_SAMPLE), read_cpu_time_sample},
        {jfr_class_named(catalog, JFR_CPU_TIME_SAMPLES_LOST), read_loss},
        {jfr_class_named(catalog, JFR_JVM_INFORMATION), read_jvm_information},
        {jfr_class_named(catalog, JFR_ACTIVE_SETTING), read_active_setting}};
    struct search search = {origin, reader, locator, jfr_class_named(catalog, JFR_EXECUTION_SAMPLE),
                            .is_ours = ours[0].type};
    if (!read_events(&search, reader, ours[0].type ? ours : others))
        return false;
    if (search.async.has_event)
        adopt(origin, &search.async);
    if (origin->cpu_time.count && !origin->has_cpu_time_samples) {
        origin->has_cpu_time_samples = true;
        origin->intervals[JFR_CPU] = mean_period_ns(&origin->cpu_time);
    }
    return true;
}
