#include "report/sample_source.h"

#include <stdlib.h>
#include <string.h>

enum form_index {
    EXECUTION,
    CPU_TIME,
    WALL,
    ALLOCATION,
    IN_TLAB,
    OUTSIDE_TLAB,
    LIVE,
    MONITOR,
    PARK,
    COUNTER
};

static const struct source_form {
    const char *type;
    enum jfr_event event;
    const char *thread, *amount, *class, *kind;
} forms[MOST_SOURCES] = {
    [EXECUTION] = {JFR_EXECUTION_SAMPLE, JFR_CPU, "sampledThread", "samples", "", "state"},
    [CPU_TIME] = {JFR_CPU_TIME_SAMPLE, JFR_CPU, "eventThread", "samples", "", "state"},
    [WALL] = {JFR_WALL_CLOCK_SAMPLE, JFR_WALL, "sampledThread", "samples", "", "state"},
    [ALLOCATION] = {JFR_ALLOCATION_SAMPLE, JFR_ALLOC, "eventThread", "weight", "objectClass", ""},
    [IN_TLAB] = {"jdk.ObjectAllocationInNewTLAB", JFR_ALLOC, "eventThread", "tlabSize",
                 "objectClass", ""},
    [OUTSIDE_TLAB] = {"jdk.ObjectAllocationOutsideTLAB", JFR_ALLOC, "eventThread", "allocationSize",
                      "objectClass", ""},
    [LIVE] = {JFR_OLD_OBJECT_SAMPLE, JFR_LIVE, "eventThread", "weight", "object", ""},
    [MONITOR] = {JFR_MONITOR_ENTER, JFR_LOCK, "eventThread", "duration", "monitorClass", ""},
    [PARK] = {JFR_THREAD_PARK, JFR_LOCK, "eventThread", "duration", "parkedClass", ""},
    [COUNTER] = {JFR_COUNTER_SAMPLE, JFR_FIRST_COUNTER, "eventThread", "weight", "", "event"},
};

static struct source source_of(const struct source_form *form, const struct jfr_class *type,
                               struct jfr_cursor events)
{
    return (struct source){.form = form,
                           .type = type,
                           .event = form->event,
                           .events = events,
                           .thread = jfr_reference_named(type, form->thread),
                           .stack = jfr_reference_named(type, "stackTrace"),
                           .class = jfr_reference_named(type, form->class),
                           .kind = jfr_reference_named(type, form->kind),
                           .time_field = jfr_number_field(
                               type, form->event == JFR_LIVE ? "allocationTime" : "startTime"),
                           .amount_field = jfr_number_field(type, form->amount),
                           .span_field = jfr_number_field(type, "timeSpan"),
                           .size_field = jfr_number_field(
                               type, form->event == JFR_LIVE ? "objectSize" : "allocationSize")};
}

/* The JDK's own old objects have no weight, and come with no census. Where it tells of allocations
 * or of CPU time in two ways, only the better one counts. */
size_t sources_find(const struct jfr_reader *reader, const struct origin *origin,
                    struct source sources[MOST_SOURCES])
{
    const struct jfr_class *types[MOST_SOURCES];
    uint64_t ids[MOST_SOURCES];
    const uint8_t *firsts[MOST_SOURCES] = {0};
    for (size_t i = 0; i < MOST_SOURCES; i++) {
        types[i] = jfr_class_named(&reader->catalog, forms[i].type);
        ids[i] = types[i] ? types[i]->id : JFR_METADATA_EVENT;
    }
    struct jfr_cursor events = reader->events, body;
    const uint8_t *start = events.at;
    for (uint64_t id, last = 0; jfr_take_event(&events, &id, &body); start = events.at, last = id)
        for (size_t i = 0; id != last && i < MOST_SOURCES; i++)
            firsts[i] = id == ids[i] && !firsts[i] ? start : firsts[i];
    firsts[LIVE] = origin->census;
    firsts[origin->has_cpu_time_samples ? EXECUTION : CPU_TIME] = NULL;
    if (firsts[ALLOCATION])
        firsts[IN_TLAB] = firsts[OUTSIDE_TLAB] = NULL;
    size_t count = 0;
    for (size_t i = 0; i < MOST_SOURCES; i++)
        if (firsts[i] && types[i])
            sources[count++] = source_of(&forms[i], types[i],
                                         (struct jfr_cursor){firsts[i], reader->events.end, false});
    return count;
}

static uint8_t state_named(const char *name, enum recorder recorder)
{
    if (strcmp(name, jfr_state_names[JFR_STATE_OF_CPU_SAMPLES]) == 0)
        return STATE_OF_CPU_SAMPLES;
    /* To async-profiler, every thread that does not run is sleeping. */
    size_t known = recorder == RECORDER_ASYNC_PROFILER ? JFR_RUNNING + 1 : JFR_STATE_COUNT;
    for (size_t state = 0; state < known; state++)
        if (strcmp(name, jfr_state_names[state]) == 0)
            return (uint8_t)state;
    return PROFILE_WAITING;
}

static uint8_t counter_named(const char *name)
{
    enum jfr_event event = event_named(name, strlen(name));
    return event >= JFR_FIRST_COUNTER ? event : JFR_EVENT_COUNT;
}

bool source_read_kinds(struct source *source, const struct jfr_reader *reader,
                       const struct origin *origin)
{
    const struct jfr_class *type = source->kind.type;
    bool is_counter = source->event == JFR_FIRST_COUNTER;
    source->kinds = malloc(type->constants.count + 1);
    if (!source->kinds)
        return false;
    memset(source->kinds, is_counter ? JFR_EVENT_COUNT : PROFILE_WAITING,
           type->constants.count + 1);
    for (size_t number = 0; number < type->constants.count; number++) {
        struct jfr_record kind;
        if (!jfr_read_constant(type, number, reader->events.end, &kind))
            continue;
        char *name = jfr_text_of(&kind, is_counter ? "string" : "name");
        if (!name)
            return false;
        source->kinds[number] =
            is_counter ? counter_named(name) : state_named(name, origin->recorder);
        free(name);
    }
    return true;
}

/* An amount beyond belief is damage, and counts as none. */
uint64_t source_amount(const struct source *source, const struct jfr_reader *reader,
                       const struct origin *origin, const uint64_t *values)
{
    const uint64_t most = UINT64_C(1) << 50;
    uint64_t amount = values[source->amount_field];
    if (!event_is_weighed(source->event))
        return source->amount_field == JFR_NO_FIELD ? 1 : (uint32_t)amount;
    if (source->event == JFR_LOCK) {
        amount = jfr_span_ns(reader, (int64_t)amount);
        amount = amount < origin->intervals[JFR_LOCK] ? origin->intervals[JFR_LOCK] : amount;
    }
    if (source->form == &forms[IN_TLAB] && !amount)
        amount = values[source->size_field];
    return amount < most ? amount : 0;
}

uint64_t source_object_size(const struct source *source, const struct origin *origin,
                            const uint64_t *values)
{
    if (source->form == &forms[ALLOCATION] && origin->intervals[JFR_ALLOC])
        return allocation_size(values[source->amount_field], origin->intervals[JFR_ALLOC]);
    return values[source->size_field];
}

bool source_takes_class(const struct source *source, const struct origin *origin, const char *name)
{
    if (source->form != &forms[PARK] || origin->recorder == RECORDER_SUREFOOT)
        return true;
    for (size_t i = 0; i < LOCK_CLASS_COUNT; i++) {
        const char *lock = lock_classes[i], *at = name;
        for (; *lock && *lock != '$' && (*lock == '/' ? '.' : *lock) == *at; lock++)
            at++;
        if (!*lock || *lock == '$')
            return true;
    }
    return false;
}
