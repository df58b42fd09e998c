/* The fields of each event are in the order that write_metadata.c gives them. */
#include "jfr/write_events.h"

#include <inttypes.h>
#include <stdio.h>

#include "jfr/write_metadata.h"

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

static void put_jvm_information(struct jfr_buffer *out, uint64_t time_ns,
                                const struct jfr_settings *settings)
{
    size_t start = begin_event_at(out, TYPE_JVM_INFORMATION, time_ns);
    jfr_put_string(out, settings->jvm_name);
    jfr_put_string(out, settings->jvm_version);
    jfr_put_string(out, ""); /* jvmArguments */
    jfr_put_string(out, ""); /* jvmFlags */
    jfr_put_string(out, settings->java_arguments);
    jfr_put_number(out, (uint64_t)INT64_MIN); /* jvmStartTime: the JDK's mark for "not known" */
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

void jfr_put_settings(struct jfr_buffer *out, uint64_t time_ns, const struct jfr_settings *settings)
{
    uint64_t cpu_ns = settings->interval_ns[JFR_CPU];
    uint64_t wall_ns = settings->interval_ns[JFR_WALL];
    uint64_t fields[] = {
        JFR_FORMAT_VERSION, (uint64_t)settings->pid, settings->start_ns, cpu_ns, wall_ns,
        settings->tick_ns};
    put_numbers_event(out, TYPE_SETTINGS, time_ns, fields, sizeof fields / sizeof *fields);
    put_jvm_information(out, time_ns, settings);
    put_setting(out, time_ns, TYPE_EXECUTION_SAMPLE, "event", cpu_ns ? "cpu" : "wall");
    put_sampler_settings(out, time_ns, TYPE_EXECUTION_SAMPLE, "interval", cpu_ns);
    put_sampler_settings(out, time_ns, TYPE_WALL_CLOCK_SAMPLE, "wall", wall_ns);
}

void jfr_put_sample(struct jfr_buffer *out, uint64_t time_ns, const struct jfr_sample *sample,
                    uint64_t interval_ns)
{
    enum { CPU_FIELDS = 3, WALL_FIELDS = 5 };
    uint64_t first_to_last = (sample->count - 1) * interval_ns / JFR_NS_PER_TICK;
    uint64_t state = sample->event == JFR_CPU ? JFR_STATE_OF_CPU_SAMPLES : sample->state;
    uint64_t fields[] = {sample->thread, sample->stack, state, sample->count, first_to_last};
    if (sample->event == JFR_CPU) {
        for (uint32_t i = 0; i < sample->count && !out->failed; i++)
            put_numbers_event(out, TYPE_EXECUTION_SAMPLE, time_ns + i * interval_ns, fields,
                              CPU_FIELDS);
    } else if (sample->count > 0) {
        put_numbers_event(out, TYPE_WALL_CLOCK_SAMPLE, time_ns, fields, WALL_FIELDS);
    }
}

void jfr_put_statistics(struct jfr_buffer *out, uint64_t time_ns,
                        const struct jfr_statistics *statistics)
{
    uint64_t fields[] = {statistics->cpu_ns,
                         statistics->walks,
                         statistics->walk_ns,
                         statistics->perf_threads,
                         statistics->timer_threads,
                         statistics->unsampled_threads,
                         statistics->samples_over_memory_limit};
    put_numbers_event(out, TYPE_STATISTICS, time_ns, fields, sizeof fields / sizeof *fields);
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
