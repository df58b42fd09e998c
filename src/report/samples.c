/* This loop runs for every event of a file, so all that depends on names is worked out before it.
 */
#include "report/samples.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "report/resolve.h"

/* Stands for JFR_STATE_OF_CPU_SAMPLES among the states of a profile. */
enum { STATE_OF_CPU_SAMPLES = PROFILE_STATE_COUNT };

/* An event type that holds samples, and where in it each fact is. */
struct source {
    const struct jfr_class *type;
    enum jfr_event event;
    struct jfr_reference thread, stack, state;
    size_t time_field, count_field, span_field;
    uint8_t *states; /* by slot */
};

struct pass {
    struct tally *tally;
    const struct origin *origin;
    const struct jfr_reader *reader;
    struct resolver resolvers[JFR_EVENT_COUNT];
    uint64_t weights[JFR_EVENT_COUNT]; /* 0 until the event's first sample */
};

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

static bool read_states(struct source *source, const struct jfr_reader *reader,
                        enum recorder recorder)
{
    const struct jfr_class *type = source->state.type;
    source->states = malloc(type->slot_count + 1);
    if (!source->states)
        return false;
    memset(source->states, PROFILE_WAITING, type->slot_count + 1);
    for (size_t slot = 0; slot < type->slot_count; slot++) {
        struct jfr_record state;
        if (!jfr_read_constant(type, slot, reader->events.end, &state))
            continue;
        char *name = jfr_text_of(&state, "name");
        if (!name)
            return false;
        source->states[slot] = state_named(name, recorder);
        free(name);
    }
    return true;
}

static struct source source_named(const struct jfr_reader *reader, const char *name,
                                  const char *thread_field, enum jfr_event event)
{
    const struct jfr_class *type = jfr_class_named(&reader->catalog, name);
    return (struct source){.type = type,
                           .event = event,
                           .thread = jfr_reference_named(type, thread_field),
                           .stack = jfr_reference_named(type, "stackTrace"),
                           .state = jfr_reference_named(type, "state"),
                           .time_field = jfr_number_field(type, "startTime"),
                           .count_field = jfr_number_field(type, "samples"),
                           .span_field = jfr_number_field(type, "timeSpan")};
}

static bool is_selected(struct profile_thread *thread, const char *pattern)
{
    if (thread->verdict == PROFILE_UNDECIDED)
        thread->verdict =
            !pattern || fnmatch(pattern, thread->name, 0) == 0 ? PROFILE_TAKEN : PROFILE_LEFT_OUT;
    return thread->verdict == PROFILE_TAKEN;
}

static bool find_weight(struct pass *pass, enum jfr_event event)
{
    struct profile *profile = pass->tally->profiles[event];
    uint64_t interval_ns = pass->origin->interval_ns[event];
    if (profile->samples && !profile->facts.interval_ns != !interval_ns)
        return false;
    pass->weights[event] = profile_admit_interval(profile, interval_ns);
    return true;
}

static struct profile_run run_of(const struct pass *pass, const struct source *source,
                                 const uint64_t *values)
{
    const struct selection *selection = &pass->tally->selection;
    struct profile_run run = {
        .count = source->count_field == JFR_NO_FIELD ? 1 : (uint32_t)values[source->count_field]};
    if (!selection->keeps_runs && !filters_time(&selection->filter))
        return run;
    run.time_ns = jfr_time_ns(pass->reader, values[source->time_field]);
    uint64_t span_us = jfr_span_ns(pass->reader, (int64_t)values[source->span_field]) / 1000;
    run.span_us = span_us < UINT32_MAX ? (uint32_t)span_us : UINT32_MAX;
    if (filters_time(&selection->filter))
        cut_to_window(&run, pass->tally->window);
    return run;
}

static enum tally_outcome count_run(struct pass *pass, const struct source *source,
                                    const uint64_t *values, enum jfr_event event,
                                    struct profile_run *run)
{
    struct tally *tally = pass->tally;
    struct resolver *resolver = &pass->resolvers[event];
    struct profile_thread *thread =
        resolve_thread(resolver, source->thread.type, values[source->thread.field]);
    if (thread && !is_selected(thread, tally->selection.thread))
        return TALLY_OK;
    struct profile_stack *stack =
        thread ? resolve_stack(resolver, source->stack.type, values[source->stack.field]) : NULL;
    if (!stack) {
        tally->lost_samples += run->count;
        return resolver->is_out_of_memory ? TALLY_NO_MEMORY : TALLY_OK;
    }
    if (stack == &stack_left_out) {
        tally->has_left_out_frames = true;
        return TALLY_OK;
    }
    if (!pass->weights[event] && !find_weight(pass, event))
        return TALLY_UNLIKE_UNITS;
    run->stack = stack;
    run->thread = thread;
    run->count *= pass->weights[event];
    profile_count(resolver->profile, stack, thread, run->state, run->count);
    return !tally->selection.keeps_runs || profile_add_run(resolver->profile, run)
               ? TALLY_OK
               : TALLY_NO_MEMORY;
}

static enum tally_outcome count_sample(struct pass *pass, const struct source *source,
                                       const uint64_t *values)
{
    struct tally *tally = pass->tally;
    size_t state_slot = jfr_find_constant(source->state.type, values[source->state.field]);
    unsigned state = source->states[state_slot];
    enum jfr_event event = source->event;
    /* With `nobatch`, and before version 4, its wall samples are execution samples too. */
    if (pass->origin->recorder == RECORDER_ASYNC_PROFILER && state != STATE_OF_CPU_SAMPLES)
        event = JFR_WALL;
    if (event == JFR_CPU || state == STATE_OF_CPU_SAMPLES)
        state = JFR_RUNNING;
    struct profile_run run = run_of(pass, source, values);
    run.state = state;
    tally->events_seen |= 1U << event;
    if (!(tally->selection.events & 1U << event) || run.count == 0)
        return TALLY_OK;
    tally->has_seen_window = true;
    return count_run(pass, source, values, event, &run);
}

static enum tally_outcome count_events(struct pass *pass, const struct jfr_reader *reader,
                                       const struct source sources[JFR_EVENT_COUNT])
{
    enum tally_outcome outcome = TALLY_OK;
    struct jfr_cursor events = reader->events;
    struct jfr_cursor body;
    struct jfr_record sample;
    for (uint64_t type_id; outcome == TALLY_OK && jfr_take_event(&events, &type_id, &body);) {
        for (const struct source *source = sources; source < sources + JFR_EVENT_COUNT; source++) {
            if (!source->type || source->type->id != type_id)
                continue;
            if (jfr_take_record(&body, source->type, &sample))
                outcome = count_sample(pass, source, sample.values);
            else
                pass->tally->lost_samples++;
            break;
        }
    }
    return outcome;
}

enum tally_outcome tally_samples(struct tally *tally, const struct jfr_reader *reader,
                                 const struct origin *origin)
{
    struct source sources[JFR_EVENT_COUNT] = {
        origin->has_cpu_time_samples
            ? source_named(reader, JFR_CPU_TIME_SAMPLE, "eventThread", JFR_CPU)
            : source_named(reader, JFR_EXECUTION_SAMPLE, "sampledThread", JFR_CPU),
        source_named(reader, JFR_WALL_CLOCK_SAMPLE, "sampledThread", JFR_WALL)};
    struct pass pass = {.tally = tally, .origin = origin, .reader = reader};
    bool is_ready = true;
    for (size_t i = 0; i < JFR_EVENT_COUNT; i++) {
        pass.resolvers[i] = (struct resolver){.has_offsets = origin->recorder == RECORDER_SUREFOOT,
                                              .profile = tally->profiles[i],
                                              .reader = reader,
                                              .selection = &tally->selection};
        is_ready = is_ready && read_states(&sources[i], reader, origin->recorder);
    }
    enum tally_outcome outcome = is_ready ? count_events(&pass, reader, sources) : TALLY_NO_MEMORY;
    for (size_t i = 0; i < JFR_EVENT_COUNT; i++) {
        if (pass.resolvers[i].is_out_of_memory)
            outcome = TALLY_NO_MEMORY;
        resolver_clear(&pass.resolvers[i]);
        free(sources[i].states);
    }
    return outcome;
}
