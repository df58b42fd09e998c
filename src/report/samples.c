/* A chunk's samples are gathered, then their stacks are resolved, and then they are counted. The
 * first loop runs for every event of a file, so all that depends on names is worked out before it.
 */
#include "report/samples.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "report/resolve_stacks.h"

/* Stands for JFR_STATE_OF_CPU_SAMPLES among the states of a profile. */
enum { STATE_OF_CPU_SAMPLES = PROFILE_STATE_COUNT };

/* An event type that holds samples, and where in it each fact is. */
struct source {
    const struct jfr_class *type;
    enum jfr_event event;
    struct jfr_reference thread, stack, state;
    size_t time_field, count_field, span_field;
    uint8_t *states; /* by the number of the constant */
};

struct pass {
    struct tally *tally;
    const struct origin *origin;
    const struct jfr_reader *reader;
    struct resolver resolvers[JFR_EVENT_COUNT];
    struct runs gathered[JFR_EVENT_COUNT]; /* each with the number of a constant as its stack */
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
    source->states = malloc(type->constants.count + 1);
    if (!source->states)
        return false;
    memset(source->states, PROFILE_WAITING, type->constants.count + 1);
    for (size_t number = 0; number < type->constants.count; number++) {
        struct jfr_record state;
        if (!jfr_read_constant(type, number, reader->events.end, &state))
            continue;
        char *name = jfr_text_of(&state, "name");
        if (!name)
            return false;
        source->states[number] = state_named(name, recorder);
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

static struct run run_of(const struct pass *pass, const struct source *source,
                         const uint64_t *values)
{
    const struct selection *selection = &pass->tally->selection;
    struct run run = {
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

static bool gather_run(struct pass *pass, const struct source *source, const uint64_t *values,
                       enum jfr_event event, struct run *run)
{
    struct resolver *resolver = &pass->resolvers[event];
    struct profile_thread *thread =
        resolve_thread(resolver, source->thread.type, values[source->thread.field]);
    if (!thread) {
        pass->tally->lost_samples += run->count;
        return !resolver->is_out_of_memory;
    }
    if (!is_selected(thread, pass->tally->selection.thread))
        return true;
    run->thread = thread->index;
    run->stack =
        (uint32_t)jfr_find_constant(&source->stack.type->constants, values[source->stack.field]);
    return runs_add(&pass->gathered[event], run);
}

static bool gather_sample(struct pass *pass, const struct source *source, const uint64_t *values)
{
    struct tally *tally = pass->tally;
    size_t state_number =
        jfr_find_constant(&source->state.type->constants, values[source->state.field]);
    unsigned state = source->states[state_number];
    enum jfr_event event = source->event;
    /* With `nobatch`, and before version 4, its wall samples are execution samples too. */
    if (pass->origin->recorder == RECORDER_ASYNC_PROFILER && state != STATE_OF_CPU_SAMPLES)
        event = JFR_WALL;
    if (event == JFR_CPU || state == STATE_OF_CPU_SAMPLES)
        state = JFR_RUNNING;
    struct run run = run_of(pass, source, values);
    run.state = state;
    tally->events_seen |= 1U << event;
    if (!(tally->selection.events & 1U << event) || run.count == 0)
        return true;
    tally->has_seen_window = true;
    return gather_run(pass, source, values, event, &run);
}

static bool gather_samples(struct pass *pass, const struct source *source)
{
    struct jfr_cursor events = pass->reader->events;
    struct jfr_cursor body;
    struct jfr_record sample;
    for (uint64_t type_id; jfr_take_event(&events, &type_id, &body);) {
        if (type_id != source->type->id)
            continue;
        if (!jfr_take_record(&body, source->type, &sample))
            pass->tally->lost_samples++;
        else if (!gather_sample(pass, source, sample.values))
            return false;
    }
    return true;
}

static enum tally_outcome count_runs(struct pass *pass, enum jfr_event event, const uint32_t *fates)
{
    struct tally *tally = pass->tally;
    struct profile *profile = tally->profiles[event];
    uint64_t interval_ns = pass->origin->interval_ns[event], weight = 0;
    for (size_t i = 0; i < pass->gathered[event].count; i++) {
        struct run run = runs_at(&pass->gathered[event], i);
        uint32_t fate = fates[run.stack];
        tally->lost_samples += fate == STACK_LACKING ? run.count : 0;
        tally->has_left_out_frames |= fate == STACK_LEFT_OUT;
        if (fate < STACK_FOUND)
            continue;
        if (!weight && profile->samples && !profile->facts.interval_ns != !interval_ns)
            return TALLY_UNLIKE_UNITS;
        weight = weight ? weight : profile_admit_interval(profile, interval_ns);
        run.stack = fate - STACK_FOUND;
        run.count *= weight;
        profile_count(profile, &profile->stacks[run.stack], profile->threads[run.thread], run.state,
                      run.count);
        if (tally->selection.keeps_runs && !runs_add(&profile->runs, &run))
            return TALLY_NO_MEMORY;
    }
    return TALLY_OK;
}

static enum tally_outcome count_gathered(struct pass *pass, enum jfr_event event,
                                         const struct jfr_class *stack_type)
{
    uint32_t *fates = calloc(stack_type->constants.count + 1, sizeof *fates);
    for (size_t i = 0; fates && i < pass->gathered[event].count; i++)
        fates[runs_at(&pass->gathered[event], i).stack] = STACK_WANTED;
    enum tally_outcome outcome = fates && resolve_stacks(&pass->resolvers[event], stack_type, fates)
                                     ? count_runs(pass, event, fates)
                                     : TALLY_NO_MEMORY;
    free(fates);
    return outcome;
}

static enum tally_outcome count_source(struct pass *pass, struct source *source)
{
    bool is_gathered =
        read_states(source, pass->reader, pass->origin->recorder) && gather_samples(pass, source);
    enum tally_outcome outcome = is_gathered ? TALLY_OK : TALLY_NO_MEMORY;
    for (enum jfr_event event = 0; event < JFR_EVENT_COUNT; event++) {
        if (outcome == TALLY_OK && pass->gathered[event].count)
            outcome = count_gathered(pass, event, source->stack.type);
        runs_clear(&pass->gathered[event]);
    }
    free(source->states);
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
    /* Other recorders put other things in a C frame's bytecodeIndex. */
    struct locator *locator =
        origin->recorder == RECORDER_SUREFOOT ? tally->selection.locator : NULL;
    for (size_t i = 0; i < JFR_EVENT_COUNT; i++)
        pass.resolvers[i] =
            (struct resolver){tally->profiles[i], reader, &tally->selection, .locator = locator};
    enum tally_outcome outcome = TALLY_OK;
    for (size_t i = 0; i < JFR_EVENT_COUNT && outcome == TALLY_OK; i++)
        if (sources[i].type)
            outcome = count_source(&pass, &sources[i]);
    for (size_t i = 0; i < JFR_EVENT_COUNT; i++)
        resolver_clear(&pass.resolvers[i]);
    return outcome;
}
