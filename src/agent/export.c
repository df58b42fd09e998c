/* Each place is named once, and its value then points to its frame in the profile. While that goes
 * on, the value of a library points to its symbols, so each library is read once. */
#include "agent/export.h"

#include <stdlib.h>
#include <string.h>

#include "agent/library.h"
#include "report/names.h"

struct exporter {
    struct recording *recording;
    struct profile *profile;
    const struct profile_frame *frames[1 + MAX_DEPTH]; /* a marker, and the stack */
};

static const char *text_of(const struct recording *recording, entry_id text)
{
    return (const char *)table_entry(&recording->texts, text)->key;
}

static const char *path_of(const struct recording *recording, const struct entry *library)
{
    return text_of(recording, ((const struct library *)library->key)->path);
}

static bool open_symbols(struct entry *library, void *recording)
{
    library->value = (uintptr_t)library_symbols(path_of(recording, library), library->value);
    return true;
}

static bool close_symbols(struct entry *library, void *unused)
{
    (void)unused;
    surefoot_symbols_close((surefoot_symbols *)(uintptr_t)library->value);
    return true;
}

static char *name_of_c_place(const struct recording *recording, const struct place *place)
{
    const struct entry *library = table_entry(&recording->libraries, place->owner);
    const surefoot_symbols *symbols = (const surefoot_symbols *)(uintptr_t)library->value;
    return name_of_c_function(path_of(recording, library),
                              symbols ? surefoot_symbols_find(symbols, place->offset) : NULL);
}

static char *name_of(const struct recording *recording, const struct place *place)
{
    switch (place->kind) {
    case PLACE_JAVA:
        return name_of_java_method(text_of(recording, place->owner),
                                   text_of(recording, place->name));
    case PLACE_C:
        return name_of_c_place(recording, place);
    case PLACE_STUB:
        return strdup(text_of(recording, place->name));
    case PLACE_GAP:
        return strdup("[missing C frames]");
    default:
        return strdup("[unknown]");
    }
}

static bool export_place(struct entry *place, void *context)
{
    struct exporter *exporter = context;
    char *name = name_of(exporter->recording, (const struct place *)place->key);
    place->value = name ? (uintptr_t)profile_frame(exporter->profile, name) : 0;
    free(name);
    return place->value != 0;
}

/* `reason` is NULL for a stack that reached its root. */
static bool add_stack(struct exporter *exporter, const char *reason, const entry_id *places,
                      size_t count, uint64_t samples)
{
    struct profile_stack stack = {.samples = samples, .frames = exporter->frames};
    if (reason) {
        stack.frames[stack.depth++] = profile_incomplete_marker(exporter->profile, reason);
        if (!stack.frames[0])
            return false;
    }
    while (count > 0) {
        const struct entry *place = table_entry(&exporter->recording->places, places[--count]);
        stack.frames[stack.depth++] = (const struct profile_frame *)(uintptr_t)place->value;
    }
    return profile_add(exporter->profile, &stack);
}

static bool export_stack(struct entry *entry, void *exporter)
{
    const struct recorded_stack *stack = (const struct recorded_stack *)entry->key;
    size_t count = (entry->key_size - offsetof(struct recorded_stack, places)) / sizeof(entry_id);
    const char *reason = count == 0 ? "no frames" : NULL;
    if (stack->end != SUREFOOT_END_ROOT)
        reason = surefoot_end_name(stack->end);
    return add_stack(exporter, reason, stack->places, count, entry->value);
}

/* Samples that lost their stack stay in the profile, so that its total and shares are true. */
static bool export_lost(struct exporter *exporter, const char *reason, uint64_t samples)
{
    return samples == 0 || add_stack(exporter, reason, NULL, 0, samples);
}

bool export_recording(struct recording *recording, struct profile *profile)
{
    struct exporter *exporter = malloc(sizeof *exporter);
    if (!exporter)
        return false;
    exporter->recording = recording;
    exporter->profile = profile;

    table_for_each(&recording->libraries, open_symbols, recording);
    bool ok = table_for_each(&recording->places, export_place, exporter);
    table_for_each(&recording->libraries, close_symbols, NULL);
    ok = ok && table_for_each(&recording->stacks, export_stack, exporter) &&
         export_lost(exporter, "memory limit", recording->samples_over_memory_limit) &&
         export_lost(exporter, "ran between ticks", recording->samples_between_ticks) &&
         export_lost(exporter, "too many walks at once", recording->samples_without_workspace);
    free(exporter);

    profile->facts.walks = recording->walks;
    profile->facts.walk_ns = recording->walk_ns;
    profile->facts.samples_over_memory_limit = recording->samples_over_memory_limit;
    return ok;
}
