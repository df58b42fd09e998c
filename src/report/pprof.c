/* The fields of a protocol buffer may come in any order. So a string, function or location is
 * written when a sample first needs it, and only its id is kept. A location is one physical frame
 * with the frames that are inlined into it. */
#include "report/pprof.h"

#include <errno.h>
#include <libiberty/hashtab.h>
#include <stdlib.h>
#include <string.h>

#include "report/figures.h"
#include "report/order.h"
#include "report/pprof_wire.h"

/* The field numbers of pprof's profile.proto. */
enum { SAMPLE_TYPE = 1, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING };
enum { TIME_NANOS = 9, DURATION_NANOS, PERIOD_TYPE, PERIOD, COMMENT, DEFAULT_SAMPLE_TYPE };
enum { VALUE_TYPE = 1, VALUE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum { MAPPING_ID = 1, HAS_FUNCTIONS = 7, HAS_FILE_NAMES, HAS_LINES, HAS_INLINED_FRAMES };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4 };

enum { THE_MAPPING = 1, WORDS_IN_LINE = 2 };

#define PUT_MESSAGE(job, tag, ...)                                                                 \
    wire_put_message(&(job)->wire, tag, (const struct wire_field[]){__VA_ARGS__},                  \
                     sizeof(struct wire_field[]){__VA_ARGS__} / sizeof(struct wire_field))

struct known {
    uint64_t id; /* 0 until it is written */
    size_t length;
    const uint64_t *key;
};

/* A location of the latest stack. */
struct step {
    size_t end;  /* the depth of its innermost frame */
    size_t size; /* of its id and those of the outer ones, encoded */
};

struct job {
    struct wire wire;
    htab_t strings, functions, locations; /* of struct known */
    size_t value_count;

    /* Of the profile that is being written */
    const struct profile *profile;
    size_t first_value;
    uint64_t *frame_functions; /* by frame; 0 if it is not yet known */
    uint64_t *lines;

    /* Of the latest stack */
    struct step *steps; /* outermost first, after one of zeros */
    size_t step_count;
    uint8_t *ids_end; /* its ids come innermost first, so they grow from here to the front */
};

static hashval_t hash_known(const void *member)
{
    const struct known *known = member;
    return iterative_hash(known->key, known->length * sizeof *known->key, 0);
}

static int keys_are_equal(const void *left, const void *right)
{
    const struct known *a = left;
    const struct known *b = right;
    return a->length == b->length && memcmp(a->key, b->key, a->length * sizeof *a->key) == 0;
}

static void *checked(struct job *job, void *allocated)
{
    if (!allocated && !job->wire.error)
        job->wire.error = ENOMEM;
    return allocated;
}

/* NULL if memory ran out. */
static struct known *entry_for(struct job *job, htab_t set, const uint64_t *key, size_t length)
{
    struct known model = {.length = length, .key = key};
    struct known *known = htab_find(set, &model);
    if (known)
        return known;
    known = checked(job, malloc(sizeof *known + length * sizeof *key));
    void **slot = known ? checked(job, htab_find_slot(set, &model, INSERT)) : NULL;
    if (!slot) {
        free(known);
        return NULL;
    }
    *known = (struct known){.length = length, .key = memcpy(known + 1, key, length * sizeof *key)};
    return *slot = known;
}

/* A profile has one copy of each text, so its address stands for it. NULL is "". */
static uint64_t string_id(struct job *job, const char *text)
{
    struct known *known =
        text ? entry_for(job, job->strings, &(uint64_t){(uintptr_t)text}, 1) : NULL;
    if (known && !known->id)
        known->id = wire_put_string(&job->wire, STRING, text);
    return known ? known->id : 0;
}

/* With no system name beside it, pprof leaves the name as it is. */
static uint64_t function_id(struct job *job, const struct profile_frame *frame)
{
    uint64_t *id = &job->frame_functions[frame->index];
    if (*id)
        return *id;
    uint64_t key[] = {string_id(job, frame->name), string_id(job, frame->details.source)};
    struct known *known = entry_for(job, job->functions, key, 2);
    if (known && !known->id) {
        known->id = htab_elements(job->functions);
        PUT_MESSAGE(job, FUNCTION, {FUNCTION_ID, .number = known->id},
                    {FUNCTION_NAME, .number = key[0]}, {FUNCTION_FILE, .number = key[1]});
    }
    return *id = known ? known->id : 0;
}

static void put_location(struct job *job, const struct known *location)
{
    enum { FIELDS_BEFORE_LINES = 2 };
    size_t count = FIELDS_BEFORE_LINES + location->length / WORDS_IN_LINE;
    struct wire_field *fields = checked(job, calloc(count + location->length, sizeof *fields));
    if (!fields)
        return;
    fields[0] = (struct wire_field){LOCATION_ID, .number = location->id};
    fields[1] = (struct wire_field){LOCATION_MAPPING, .number = THE_MAPPING};
    for (size_t word = 0; word < location->length; word += WORDS_IN_LINE) {
        struct wire_field *line = fields + count + word;
        line[0] = (struct wire_field){LINE_FUNCTION, .number = location->key[word]};
        line[1] = (struct wire_field){LINE_NUMBER, .number = location->key[word + 1]};
        fields[FIELDS_BEFORE_LINES + word / WORDS_IN_LINE] =
            (struct wire_field){LOCATION_LINE, .fields = line, .count = WORDS_IN_LINE};
    }
    wire_put_message(&job->wire, LOCATION, fields, count);
    free(fields);
}

static uint64_t location_id(struct job *job, const uint64_t *lines, size_t words)
{
    struct known *known = entry_for(job, job->locations, lines, words);
    if (known && !known->id) {
        known->id = htab_elements(job->locations);
        put_location(job, known);
    }
    return known ? known->id : 0;
}

static bool begins_location(const struct profile_frame **frames, size_t at)
{
    return frames[at]->details.kind != JFR_INLINED || frames[at - 1]->marks_incomplete;
}

/* A location's lines come innermost first. */
static void add_step(struct job *job, const struct profile_frame **frames, size_t end)
{
    struct step *last = &job->steps[job->step_count++];
    size_t words = 0;
    for (size_t i = end; i-- > last->end;) {
        job->lines[words++] = function_id(job, frames[i]);
        job->lines[words++] = frames[i]->details.line;
    }
    uint64_t id = location_id(job, job->lines, words);
    last[1] = (struct step){end, last->size + wire_pack_before(job->ids_end - last->size, id)};
}

/* Keeps the locations of the stack before, but for one into which other frames may be inlined. */
static void find_locations(struct job *job, const struct ordered_stack *next)
{
    const struct profile_frame **frames =
        profile_frames_of(job->profile, next->stack, next->shared);
    while (job->step_count > 0 && job->steps[job->step_count].end >= next->shared)
        job->step_count--;
    for (size_t end = job->steps[job->step_count].end + 1; end <= next->stack->depth; end++)
        if (end == next->stack->depth || begins_location(frames, end))
            add_step(job, frames, end);
}

enum { MOST_LABELS = 66 };

struct labels {
    size_t count;
    struct wire_field pairs[MOST_LABELS][2];
};

static void add_label(struct job *job, struct labels *labels, const char *key, const char *text)
{
    if (labels->count == MOST_LABELS)
        return;
    struct wire_field *pair = labels->pairs[labels->count++];
    pair[0] = (struct wire_field){LABEL_KEY, .number = string_id(job, key)};
    pair[1] = (struct wire_field){LABEL_TEXT, .number = string_id(job, text)};
}

static void find_labels(struct job *job, struct labels *labels, const struct run *run)
{
    const struct profile_thread *thread = job->profile->threads[run->thread];
    add_label(job, labels, "thread", thread->name);
    if (job->profile->event == JFR_WALL)
        add_label(job, labels, "state", figure_state_names[run->state]);
    for (size_t i = 0; i < thread->label_count; i++)
        add_label(job, labels, thread->labels[i].key, thread->labels[i].value);
}

/* Of the latest stack. `run` gives the labels, and may be NULL. */
static void put_sample(struct job *job, uint64_t samples, const struct run *run)
{
    enum { BEFORE_LABELS = 2 };
    uint64_t values[2 * JFR_EVENT_COUNT] = {0};
    values[job->first_value] = samples;
    values[job->first_value + 1] = samples * job->profile->facts.interval_ns;
    size_t size = job->steps[job->step_count].size;
    struct wire_field fields[BEFORE_LABELS + MOST_LABELS];
    fields[0] = (struct wire_field){SAMPLE_LOCATIONS, .bytes = job->ids_end - size, .count = size};
    fields[1] = (struct wire_field){SAMPLE_VALUES, .numbers = values, .count = job->value_count};
    struct labels labels;
    labels.count = 0;
    if (run)
        find_labels(job, &labels, run);
    for (size_t i = 0; i < labels.count; i++)
        fields[BEFORE_LABELS + i] =
            (struct wire_field){SAMPLE_LABEL, .fields = labels.pairs[i], .count = 2};
    wire_put_message(&job->wire, SAMPLE, fields, BEFORE_LABELS + labels.count);
}

/* The runs of one thread and state make one sample. */
static void put_runs(struct job *job, struct run_range range)
{
    const struct runs *runs = &job->profile->runs;
    for (struct run first; runs_begin_group(runs, &range, &first);) {
        uint64_t samples = 0;
        for (struct run run; runs_take_alike(runs, &range, &first, &run);)
            samples += run.count;
        put_sample(job, samples, &first);
    }
}

/* In the order of the call tree, neighbours share most of their ids, and so compress well. */
static void put_stacks(struct job *job)
{
    const struct profile *profile = job->profile;
    size_t count = profile_stack_count(profile);
    struct ordered_stack *order = checked(job, order_by_frame(profile));
    struct run_groups groups;
    runs_group(&profile->runs, count, profile_thread_count(profile), &groups);
    for (size_t i = 0; order && checked(job, groups.firsts) && i < count && !job->wire.error; i++) {
        order_fetch_ahead(profile, order, i);
        find_locations(job, &order[i]);
        if (profile->runs.count)
            put_runs(job, runs_of(&groups, profile_index_of(profile, order[i].stack)));
        else
            put_sample(job, order[i].stack->samples, NULL);
    }
    run_groups_clear(&groups);
    free(order);
}

static void put_samples(struct job *job, const struct profile *profile)
{
    size_t depth = 1;
    for (size_t i = 0; i < profile_stack_count(profile); i++)
        depth = profile->stacks[i].depth > depth ? profile->stacks[i].depth : depth;
    job->profile = profile;
    job->frame_functions = checked(job, calloc(profile_frame_count(profile) + 1, sizeof(uint64_t)));
    job->lines = checked(job, calloc(depth, WORDS_IN_LINE * sizeof *job->lines));
    job->steps = checked(job, calloc(depth + 1, sizeof *job->steps));
    job->step_count = 0;
    uint8_t *ids = checked(job, calloc(depth, WIRE_LONGEST_NUMBER));
    if (job->frame_functions && job->lines && job->steps && ids) {
        job->ids_end = ids + depth * WIRE_LONGEST_NUMBER;
        put_stacks(job);
    }
    job->first_value += profile->facts.interval_ns ? 2 : 1;
    free(job->frame_functions);
    free(job->lines);
    free(job->steps);
    free(ids);
}

static void put_type(struct job *job, uint32_t tag, const char *name, const char *unit)
{
    uint64_t name_id = string_id(job, name);
    uint64_t unit_id = string_id(job, unit);
    PUT_MESSAGE(job, tag, {VALUE_TYPE, .number = name_id}, {VALUE_UNIT, .number = unit_id});
    job->value_count += tag == SAMPLE_TYPE;
}

/* All but those of wall time and of perf events are Go's own, which other tools look for. */
static const char *count_name(const struct profile *profile)
{
    static const char *const names[JFR_EVENT_COUNT] = {[JFR_CPU] = "samples",
                                                       [JFR_WALL] = "wall_samples",
                                                       [JFR_ALLOC] = "alloc_space",
                                                       [JFR_LIVE] = "inuse_space",
                                                       [JFR_LOCK] = "delay"};
    return names[profile->event] ? names[profile->event] : event_name(profile->event);
}

static const char *count_unit(const struct profile *profile)
{
    enum event_unit unit = event_kinds[profile->event].unit;
    return unit == UNIT_BYTES ? "bytes" : unit == UNIT_NANOSECONDS ? "nanoseconds" : "count";
}

static void put_sample_types(struct job *job, const struct profile *chain)
{
    for (const struct profile *profile = chain; profile; profile = profile->next) {
        put_type(job, SAMPLE_TYPE, count_name(profile), count_unit(profile));
        if (profile->facts.interval_ns)
            put_type(job, SAMPLE_TYPE, event_name(profile->event), "nanoseconds");
    }
}

static void put_header(struct job *job, const struct profile *chain)
{
    wire_put_string(&job->wire, STRING, "");
    put_sample_types(job, chain);
    uint64_t period = chain->facts.interval_ns;
    const char *shown = period ? event_name(chain->event) : count_name(chain);
    put_type(job, PERIOD_TYPE, shown, period ? "nanoseconds" : count_unit(chain));
    wire_put_number(&job->wire, PERIOD,
                    period                 ? period
                    : chain->draw_interval ? chain->draw_interval
                                           : 1);
    wire_put_number(&job->wire, DEFAULT_SAMPLE_TYPE, string_id(job, shown));
    wire_put_number(&job->wire, TIME_NANOS, chain->start_ns);
    wire_put_number(&job->wire, DURATION_NANOS, chain->duration_ns);
    if (chain->jvm)
        wire_put_number(&job->wire, COMMENT, string_id(job, chain->jvm));
    /* It keeps pprof from looking for a binary to take names from. */
    PUT_MESSAGE(job, MAPPING, {MAPPING_ID, .number = THE_MAPPING}, {HAS_FUNCTIONS, .number = true},
                {HAS_FILE_NAMES, .number = true}, {HAS_LINES, .number = true},
                {HAS_INLINED_FRAMES, .number = true});
}

bool pprof_write(const struct profile *chain, FILE *out)
{
    struct job job = {0};
    if (!wire_open(&job.wire, fileno(out)))
        return false;
    htab_t *sets[] = {&job.strings, &job.functions, &job.locations};
    for (size_t i = 0; i < sizeof sets / sizeof *sets; i++)
        *sets[i] =
            checked(&job, htab_create_alloc(0, hash_known, keys_are_equal, free, calloc, free));
    if (!job.wire.error)
        put_header(&job, chain);
    for (const struct profile *each = chain; each && !job.wire.error; each = each->next)
        put_samples(&job, each);
    for (size_t i = 0; i < sizeof sets / sizeof *sets; i++)
        if (*sets[i])
            htab_delete(*sets[i]);
    return wire_close(&job.wire);
}
