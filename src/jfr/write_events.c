/* The fields of each event are in the order that write_metadata.c gives them. */
#include "jfr/write_events.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/events.h"

enum { NO_CONSTANT = 0, NO_ADDRESS = 0 };

/* The JDK's mark for a time that is not known. */
#define NO_TIME ((uint64_t)INT64_MIN)

static size_t begin_event_at(struct jfr_buffer *out, enum jfr_type_number type, uint64_t time_ns)
{
    size_t start = jfr_begin_event(out, type);
    jfr_put_number(out, jfr_ticks_at(time_ns));
    return start;
}

static void put_numbers_event(struct jfr_buffer *out, enum jfr_type_number type, uint64_t time_ns,
                              const uint64_t *fields, size_t count)
{
    size_t start = begin_event_at(out, type, time_ns);
    for (size_t i = 0; i < count; i++)
        jfr_put_number(out, fields[i]);
    jfr_end_event(out, start);
}

#define PUT_NUMBERS(out, type, time_ns, ...)                                                       \
    put_numbers_event(out, type, time_ns, (const uint64_t[]){__VA_ARGS__},                         \
                      sizeof(uint64_t[]){__VA_ARGS__} / sizeof(uint64_t))

static void put_jvm_information(struct jfr_buffer *out, uint64_t time_ns,
                                const struct jfr_settings *settings)
{
    size_t start = begin_event_at(out, TYPE_JVM_INFORMATION, time_ns);
    jfr_put_string(out, settings->jvm_name);
    jfr_put_string(out, settings->jvm_version);
    jfr_put_string(out, ""); /* jvmArguments */
    jfr_put_string(out, ""); /* jvmFlags */
    jfr_put_string(out, settings->java_arguments);
    jfr_put_number(out, NO_TIME); /* jvmStartTime */
    jfr_put_number(out, (uint64_t)settings->pid);
    jfr_end_event(out, start);
}

static void put_setting(struct jfr_buffer *out, uint64_t time_ns, enum jfr_type_number event,
                        const char *name, const char *value)
{
    size_t start = begin_event_at(out, TYPE_ACTIVE_SETTING, time_ns);
    jfr_put_number(out, event);
    jfr_put_string(out, name);
    jfr_put_string(out, value);
    jfr_end_event(out, start);
}

/* "enabled" and "period" are the JDK's settings. `interval_name` is async-profiler's. */
static void put_sampler_settings(struct jfr_buffer *out, uint64_t time_ns,
                                 enum jfr_type_number event, const char *interval_name,
                                 uint64_t interval_ns)
{
    put_setting(out, time_ns, event, "enabled", interval_ns ? "true" : "false");
    if (!interval_ns)
        return;
    char text[32];
    snprintf(text, sizeof text, "%" PRIu64 " ns", interval_ns);
    put_setting(out, time_ns, event, "period", text);
    snprintf(text, sizeof text, "%" PRIu64, interval_ns);
    put_setting(out, time_ns, event, interval_name, text);
}

static void put_sampler(struct jfr_buffer *out, uint64_t time_ns, enum jfr_event event,
                        uint64_t interval)
{
    static const enum jfr_type_number types[JFR_EVENT_COUNT][2] = {
        [JFR_ALLOC] = {TYPE_ALLOCATION_SAMPLE},
        [JFR_LIVE] = {TYPE_OLD_OBJECT_SAMPLE},
        [JFR_LOCK] = {TYPE_MONITOR_ENTER, TYPE_THREAD_PARK}};
    for (size_t i = 0; i < 2 && types[event][i]; i++)
        put_setting(out, time_ns, types[event][i], "enabled", "true");
    size_t start = begin_event_at(out, TYPE_SAMPLER, time_ns);
    jfr_put_string(out, event_name(event));
    jfr_put_number(out, interval);
    jfr_end_event(out, start);
}

void jfr_put_settings(struct jfr_buffer *out, uint64_t time_ns, const struct jfr_settings *settings)
{
    uint64_t cpu_ns = settings->intervals[JFR_CPU];
    uint64_t wall_ns = settings->intervals[JFR_WALL];
    PUT_NUMBERS(out, TYPE_SETTINGS, time_ns, JFR_FORMAT_VERSION, (uint64_t)settings->pid,
                settings->start_ns, cpu_ns, wall_ns, settings->tick_ns);
    put_jvm_information(out, time_ns, settings);
    enum jfr_event first = 0;
    while (first + 1 < JFR_EVENT_COUNT && !settings->intervals[first])
        first++;
    put_setting(out, time_ns, TYPE_EXECUTION_SAMPLE, "event", event_name(first));
    put_sampler_settings(out, time_ns, TYPE_EXECUTION_SAMPLE, "interval", cpu_ns);
    put_sampler_settings(out, time_ns, TYPE_WALL_CLOCK_SAMPLE, "wall", wall_ns);
    for (enum jfr_event event = 0; event < JFR_EVENT_COUNT; event++)
        if (event_is_weighed(event) && settings->intervals[event])
            put_sampler(out, time_ns, event, settings->intervals[event]);
}

void jfr_put_sample(struct jfr_buffer *out, uint64_t time_ns, const struct jfr_sample *sample,
                    uint64_t interval_ns)
{
    enum { CPU_FIELDS = 3, WALL_FIELDS = 5 };
    uint64_t first_to_last = (sample->amount - 1) * interval_ns / JFR_NS_PER_TICK;
    uint64_t state = sample->event == JFR_CPU ? JFR_STATE_OF_CPU_SAMPLES : sample->state;
    uint64_t fields[] = {sample->thread, sample->stack, state, sample->amount, first_to_last};
    if (sample->event == JFR_CPU) {
        for (uint64_t i = 0; i < sample->amount && !out->failed; i++)
            put_numbers_event(out, TYPE_EXECUTION_SAMPLE, time_ns + i * interval_ns, fields,
                              CPU_FIELDS);
    } else if (sample->amount > 0) {
        put_numbers_event(out, TYPE_WALL_CLOCK_SAMPLE, time_ns, fields, WALL_FIELDS);
    }
}

static void put_wait(struct jfr_buffer *out, uint64_t time_ns, const struct jfr_sample *sample)
{
    uint64_t ticks = (sample->size + JFR_NS_PER_TICK / 2) / JFR_NS_PER_TICK;
    if (sample->state == JFR_PARKED)
        PUT_NUMBERS(out, TYPE_THREAD_PARK, time_ns, ticks, sample->thread, sample->stack,
                    sample->class, NO_TIME, NO_TIME, NO_ADDRESS);
    else
        PUT_NUMBERS(out, TYPE_MONITOR_ENTER, time_ns, ticks, sample->thread, sample->stack,
                    sample->class, NO_CONSTANT, NO_ADDRESS);
}

void jfr_put_weighed_sample(struct jfr_buffer *out, struct jfr_new_constants *constants,
                            uint64_t time_ns, uint64_t census_ns, const struct jfr_sample *sample)
{
    const uint64_t no_length = (uint32_t)INT32_MIN; /* the JDK's mark, for what is no array */
    uint64_t age = census_ns > time_ns ? (census_ns - time_ns) / JFR_NS_PER_TICK : 0;
    if (sample->event == JFR_ALLOC)
        PUT_NUMBERS(out, TYPE_ALLOCATION_SAMPLE, time_ns, sample->thread, sample->stack,
                    sample->class, sample->amount);
    else if (sample->event == JFR_LIVE)
        PUT_NUMBERS(out, TYPE_OLD_OBJECT_SAMPLE, census_ns, 0, sample->thread, sample->stack,
                    jfr_ticks_at(time_ns), sample->size, age, 0,
                    jfr_define_old_object(constants, sample->class), no_length, NO_CONSTANT,
                    sample->amount);
    else if (sample->event == JFR_LOCK)
        put_wait(out, time_ns, sample);
    else
        PUT_NUMBERS(out, TYPE_COUNTER_SAMPLE, time_ns, sample->thread, sample->stack,
                    jfr_define_symbol(constants, event_name(sample->event)), sample->amount);
}

void jfr_put_census(struct jfr_buffer *out, uint64_t time_ns, uint64_t untested_bytes)
{
    PUT_NUMBERS(out, TYPE_CENSUS, time_ns, untested_bytes);
}

void jfr_put_statistics(struct jfr_buffer *out, uint64_t time_ns,
                        const struct jfr_statistics *statistics)
{
    PUT_NUMBERS(out, TYPE_STATISTICS, time_ns, statistics->cpu_ns, statistics->walks,
                statistics->walk_ns, statistics->perf_threads, statistics->timer_threads,
                statistics->unsampled_threads, statistics->samples_over_memory_limit,
                statistics->other_threads);
}

void jfr_put_crash(struct jfr_buffer *out, uint64_t time_ns, jfr_id thread, jfr_id stack)
{
    size_t start = begin_event_at(out, TYPE_SHUTDOWN, time_ns);
    jfr_put_number(out, thread);
    jfr_put_number(out, stack);
    jfr_put_string(out, "VM Error"); /* the JDK's reason for any crash */
    jfr_end_event(out, start);
}

void jfr_put_library(struct jfr_buffer *out, uint64_t time_ns, const struct jfr_library *library,
                     struct jfr_intern_table *written)
{
    struct jfr_buffer fields = {0};
    jfr_put_string(&fields, library->name);
    jfr_put_string(&fields, library->path);
    jfr_put_string(&fields, library->build_id);
    jfr_put_number(&fields, library->size);
    jfr_put_number(&fields, library->modified_ns);
    uint64_t known = written->count;
    uint64_t number = jfr_intern(written, &fields);
    out->failed |= number == 0;
    if (number > known) {
        size_t start = begin_event_at(out, TYPE_LIBRARY, time_ns);
        jfr_put_buffer(out, &fields);
        jfr_end_event(out, start);
    }
    jfr_buffer_clear(&fields);
}
