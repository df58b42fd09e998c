/* Walks virtual threads that have no carrier. One may be mounted, run and yield again while it is
 * read, into the same chunk. So its stack counts only if two walks in a row agree. */
#include "hotspot/collector.h"
#include "hotspot/containers.h"
#include "hotspot/continuation.h"
#include "hotspot/labels.h"
#include "walk/methods.h"
#include "walk/start.h"

typedef struct {
    sf_search search; /* first, so that the one leads to the other */
    surefoot_round *round;
    surefoot_stack *stack;
    sf_walker walker;
    char labels[SUREFOOT_LABEL_BYTES];
    bool has_labels;
} rounds_state;

static int walk_once(rounds_state *state, uintptr_t thread)
{
    sf_walker *w = &state->walker;
    w->next = w->first;
    sf_method_epoch_read(&w->source);
    int result = sf_report_frozen(w, (sf_frozen){.virtual_thread = thread});
    state->stack->count = (uint32_t)(w->next - w->first);
    return result == SF_GO_ON ? SUREFOOT_END_ROOT : result;
}

/* Returns a hash of them. */
static uint64_t read_labels(rounds_state *state, uintptr_t thread)
{
    state->has_labels =
        !sf_labels_are_followed() ||
        sf_labels_of(state->search.reader, thread, state->labels, sizeof state->labels);
    uint64_t hash = state->has_labels;
    for (const char *at = state->labels; state->has_labels && *at; at++)
        hash = sf_mix(hash, (uint8_t)*at);
    return hash;
}

static surefoot_end walk_until_agreed(rounds_state *state, uintptr_t thread)
{
    enum { MAX_WALKS = 4 };
    uint64_t last_hash = 0;
    for (int i = 0; i < MAX_WALKS; i++) {
        int result = walk_once(state, thread);
        uint64_t hash = sf_mix(sf_hash_of_frames(state->stack), read_labels(state, thread));
        if (i > 0 && hash == last_hash)
            return (surefoot_end)result;
        last_hash = hash;
    }
    state->stack->count = 0;
    return SUREFOOT_END_MOVED;
}

static bool has_frames(sf_reader *reader, uintptr_t thread)
{
    return sf_first_chunk(reader, sf_unmounted_continuation(reader, thread)) != 0;
}

static bool visit(sf_search *search, uintptr_t thread, uint64_t sweep)
{
    rounds_state *state = (rounds_state *)search;
    sf_reader *reader = search->reader;
    surefoot_stack *stack = state->stack;
    surefoot_unmounted found = {.weight = sweep};
    int32_t thread_state = sf_unmounted_state(reader, thread);
    if (!thread_state || !has_frames(reader, thread))
        return true;
    reader->faults = 0;
    found.id = sf_thread_object_name(reader, thread, found.name, sizeof found.name);
    if (state->round->wants && !state->round->wants(state->round, found.name))
        return true;
    found.end = walk_until_agreed(state, thread);
    found.labels = state->has_labels ? state->labels : NULL;
    *stack = (surefoot_stack){.frames = stack->frames,
                              .capacity = stack->capacity,
                              .count = stack->count,
                              .kind = SUREFOOT_THREAD_JAVA,
                              .state = thread_state,
                              .java_frames_whole = found.end == SUREFOOT_END_ROOT,
                              .is_virtual = true};
    if (sf_collector_pauses() != search->pauses)
        return false;
    bool was_mounted_meanwhile = stack->count == 0 && !has_frames(reader, thread);
    return was_mounted_meanwhile || state->round->visit(state->round, &found, stack);
}

SF_RARE surefoot_end sf_walk_unmounted(surefoot_stack *stack, surefoot_round *round)
{
    _Static_assert(sizeof round->notes == sizeof(uint32_t[SF_LARGE_CONTAINERS]), "one for each");
    round->sweep = 1;
    if (!sf_continuations.newest_entry)
        return SUREFOOT_END_ROOT;
    rounds_state state = {.search = {.reader = &state.walker.source.reader,
                                     .budget = round->budget ? round->budget : 1,
                                     .pauses = sf_collector_pauses(),
                                     .is_once = round->is_once,
                                     .longest_sweep = 1,
                                     .large = round->notes,
                                     .visit = visit},
                          .round = round,
                          .stack = stack};
    if (state.search.pauses % 2)
        return SUREFOOT_END_MOVED;
    sf_walker_open(&state.walker, stack, 0);
    state.search.reader->own_stack = sf_current_stack();
    bool is_complete = sf_search_threads(&state.search, round->turn);
    sf_reader_close(state.search.reader);
    round->sweep = state.search.longest_sweep;
    return sf_collector_pauses() != state.search.pauses ? SUREFOOT_END_MOVED
           : state.search.is_cut                        ? SUREFOOT_END_DEPTH
           : is_complete                                ? SUREFOOT_END_ROOT
                                                        : SUREFOOT_END_FILTERED;
}
