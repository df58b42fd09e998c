/* A chunk's samples are gathered, then their stacks are resolved, and then they are counted. The
 * first loop runs for every event of a file, so all that depends on names is worked out before it.
 */
#include "report/samples.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "common/room.h"
#include "jfr/intern.h"
#include "report/resolve_stacks.h"
#include "report/sample_source.h"

struct pass {
    struct tally *tally;
    const struct origin *origin;
    const struct jfr_reader *reader;
    struct resolver resolvers[JFR_EVENT_COUNT];
    /* The stack of each is the number of a constant, or where there are classes its place below. */
    struct runs gathered[JFR_EVENT_COUNT];
    struct topped_stack *topped;
    struct jfr_intern_table topped_places;
    size_t topped_capacity;
};

static bool is_selected(struct profile_thread *thread, const struct selection *selection)
{
    if (thread->verdict == PROFILE_UNDECIDED)
        thread->verdict =
            (!selection->thread || fnmatch(selection->thread, thread->name, 0) == 0) &&
                    filter_takes_labels(&selection->filter, thread)
                ? PROFILE_TAKEN
                : PROFILE_LEFT_OUT;
    return thread->verdict == PROFILE_TAKEN;
}

static struct run run_of(const struct pass *pass, const struct source *source,
                         const uint64_t *values)
{
    const struct selection *selection = &pass->tally->selection;
    struct run run = {.count = source_amount(source, pass->reader, pass->origin, values)};
    if (!selection->keeps_runs && !filters_time(&selection->filter))
        return run;
    run.time_ns = jfr_time_ns(pass->reader, values[source->time_field]);
    uint64_t span_us = jfr_span_ns(pass->reader, (int64_t)values[source->span_field]) / 1000;
    run.span_us = span_us < UINT32_MAX ? (uint32_t)span_us : UINT32_MAX;
    if (filters_time(&selection->filter))
        cut_to_window(&run, pass->tally->window);
    return run;
}

static void lose(struct pass *pass, enum jfr_event event, uint64_t amount)
{
    pass->tally->lost_samples += event_is_weighed(event) ? 1 : amount;
}

/* Changes the run's stack to the place of that stack with this class. */
static bool put_class_on(struct pass *pass, struct run *run, const struct profile_frame *class,
                         uint64_t object_size)
{
    uint32_t pair[] = {run->stack, class->index};
    uint64_t known = pass->topped_places.count;
    if (!make_room(&pass->topped, &pass->topped_capacity, known + 1, sizeof *pass->topped))
        return false;
    uint64_t number = jfr_intern(
        &pass->topped_places, &(struct jfr_buffer){.data = (uint8_t *)pair, .size = sizeof pair});
    if (!number)
        return false;
    if (number > known)
        pass->topped[known] = (struct topped_stack){.number = run->stack, .class = class};
    run->stack = (uint32_t)number - 1;
    pass->topped[run->stack].objects += object_size ? (double)run->count / (double)object_size : 0;
    return true;
}

static bool gather_run(struct pass *pass, const struct source *source, const uint64_t *values,
                       enum jfr_event event, const struct profile_frame *class, struct run *run)
{
    struct resolver *resolver = &pass->resolvers[event];
    struct profile_thread *thread =
        resolve_thread(resolver, source->thread.type, values[source->thread.field]);
    if (!thread || (event_has_classes(event) && !class)) {
        lose(pass, event, run->count);
        return !resolver->is_out_of_memory;
    }
    if (!is_selected(thread, &pass->tally->selection))
        return true;
    run->thread = thread->index;
    run->stack =
        (uint32_t)jfr_find_constant(&source->stack.type->constants, values[source->stack.field]);
    return (!class ||
            put_class_on(pass, run, class, source_object_size(source, pass->origin, values))) &&
           runs_add(&pass->gathered[event], run);
}

static enum jfr_event event_of(const struct pass *pass, const struct source *source, unsigned kind)
{
    if (event_is_weighed(source->event))
        return source->event == JFR_FIRST_COUNTER ? kind : source->event;
    /* With `nobatch`, and before version 4, its wall samples are execution samples too. */
    bool is_wall =
        pass->origin->recorder == RECORDER_ASYNC_PROFILER && kind != STATE_OF_CPU_SAMPLES;
    return is_wall ? JFR_WALL : source->event;
}

static bool gather_sample(struct pass *pass, const struct source *source, const uint64_t *values)
{
    struct tally *tally = pass->tally;
    unsigned kind =
        source->kinds[jfr_find_constant(&source->kind.type->constants, values[source->kind.field])];
    enum jfr_event event = event_of(pass, source, kind);
    const struct profile_frame *class =
        event_has_classes(event) ? resolve_class(&pass->resolvers[event], source->class.type,
                                                 values[source->class.field])
                                 : NULL;
    if (event == JFR_EVENT_COUNT ||
        (class && !source_takes_class(source, pass->origin, class->name)))
        return true;
    struct run run = run_of(pass, source, values);
    run.state = event == JFR_WALL && kind != STATE_OF_CPU_SAMPLES ? kind : JFR_RUNNING;
    tally->events_seen |= 1U << event;
    if (!(tally->selection.events & 1U << event) || run.count == 0)
        return true;
    tally->has_seen_window = true;
    return gather_run(pass, source, values, event, class, &run);
}

static bool gather_samples(struct pass *pass, const struct source *source)
{
    struct jfr_cursor events = source->events;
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
    uint64_t interval_ns = event_is_weighed(event) ? 0 : pass->origin->intervals[event], weight = 0;
    for (size_t i = 0; i < pass->gathered[event].count; i++) {
        struct run run = runs_at(&pass->gathered[event], i);
        uint32_t fate = fates[run.stack];
        if (fate == STACK_LACKING)
            lose(pass, event, run.count);
        tally->has_left_out_frames |= fate == STACK_LEFT_OUT;
        if (fate < STACK_FOUND)
            continue;
        if (!weight && profile->samples && !profile->facts.interval_ns != !interval_ns)
            return TALLY_UNLIKE_UNITS;
        weight = weight ? weight : profile_admit_interval(profile, interval_ns);
        run.stack = fate - STACK_FOUND;
        run.count *= weight;
        profile->draws++;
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
    const struct topped_stack *topped = event_has_classes(event) ? pass->topped : NULL;
    size_t count = topped ? pass->topped_places.count : stack_type->constants.count + 1;
    uint32_t *fates = calloc(count, sizeof *fates);
    for (size_t i = 0; fates && i < pass->gathered[event].count; i++)
        fates[runs_at(&pass->gathered[event], i).stack] = STACK_WANTED;
    enum tally_outcome outcome =
        fates && resolve_stacks(&pass->resolvers[event], stack_type, topped, fates, count)
            ? count_runs(pass, event, fates)
            : TALLY_NO_MEMORY;
    for (size_t i = 0; outcome == TALLY_OK && topped && i < count; i++)
        if (fates[i] >= STACK_FOUND)
            pass->tally->profiles[event]->frames[topped[i].class->index]->objects +=
                topped[i].objects;
    free(fates);
    return outcome;
}

static enum tally_outcome count_source(struct pass *pass, struct source *source)
{
    bool is_gathered =
        source_read_kinds(source, pass->reader, pass->origin) && gather_samples(pass, source);
    enum tally_outcome outcome = is_gathered ? TALLY_OK : TALLY_NO_MEMORY;
    for (enum jfr_event event = 0; event < JFR_EVENT_COUNT; event++) {
        if (outcome == TALLY_OK && pass->gathered[event].count)
            outcome = count_gathered(pass, event, source->stack.type);
        runs_clear(&pass->gathered[event]);
    }
    jfr_intern_clear(&pass->topped_places);
    free(source->kinds);
    return outcome;
}

enum tally_outcome tally_samples(struct tally *tally, const struct jfr_reader *reader,
                                 const struct origin *origin, bool of_census)
{
    struct source sources[MOST_SOURCES];
    size_t count = sources_find(reader, origin, sources);
    struct pass pass = {.tally = tally, .origin = origin, .reader = reader};
    /* Other recorders put other things in a C frame's bytecodeIndex. */
    struct locator *locator =
        origin->recorder == RECORDER_SUREFOOT ? tally->selection.locator : NULL;
    for (size_t i = 0; i < JFR_EVENT_COUNT; i++)
        pass.resolvers[i] =
            (struct resolver){tally->profiles[i], reader, &tally->selection, .locator = locator};
    enum tally_outcome outcome = TALLY_OK;
    for (size_t i = 0; i < count && outcome == TALLY_OK; i++)
        if ((sources[i].event == JFR_LIVE) == of_census)
            outcome = count_source(&pass, &sources[i]);
    for (size_t i = 0; i < JFR_EVENT_COUNT; i++)
        resolver_clear(&pass.resolvers[i]);
    free(pass.topped);
    return outcome;
}
