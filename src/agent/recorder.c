/* The work of the signal handler. A stack of the full depth does not fit on a signal stack, so each
 * call borrows a workspace, and never waits for one. Names are copied before the handler returns:
 * only while a method is on the stack can it not be unloaded. */
#include "agent/recorder.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "agent/clocks.h"
#include "agent/library.h"
#include "surefoot/surefoot.h"

enum { WORKSPACE_COUNT = 64, NAME_SPACE = 16384 };

struct workspace {
    atomic_bool taken;
    surefoot_frame frames[MAX_DEPTH];
    struct recorded_stack stack;
    char names[NAME_SPACE];
};

bool recorder_create(struct recording *recording, size_t memory_limit)
{
    /* The buckets take 2% of the arena. Most of the rest goes to stacks. */
    struct arena *arena = &recording->arena;
    recording->workspaces = calloc(WORKSPACE_COUNT, sizeof *recording->workspaces);
    return recording->workspaces && arena_create(arena, memory_limit) &&
           table_create(&recording->texts, arena, memory_limit / 2048) &&
           table_create(&recording->libraries, arena, memory_limit / 65536) &&
           table_create(&recording->places, arena, memory_limit / 1024) &&
           table_create(&recording->frames, arena, memory_limit / 1024) &&
           table_create(&recording->stacks, arena, memory_limit / 512);
}

void recorder_destroy(struct recording *recording)
{
    arena_destroy(&recording->arena);
    free(recording->workspaces);
}

/* Each CPU tries its own first, so few workspaces are ever touched and those stay in its cache. */
static struct workspace *borrow_workspace(const struct recording *recording)
{
    unsigned first = (unsigned)sched_getcpu();
    for (unsigned i = 0; i < WORKSPACE_COUNT; i++) {
        struct workspace *workspace = &recording->workspaces[(first + i) % WORKSPACE_COUNT];
        if (!atomic_exchange(&workspace->taken, true))
            return workspace;
    }
    return NULL;
}

static enum place_kind kind_of(const surefoot_frame *frame)
{
    switch (frame->type) {
    case SUREFOOT_FRAME_C:
        return PLACE_C;
    case SUREFOOT_FRAME_STUB:
        return PLACE_STUB;
    case SUREFOOT_FRAME_GAP:
        return PLACE_GAP;
    default:
        return PLACE_JAVA;
    }
}

static entry_id intern_text(struct recording *recording, const char *text)
{
    return table_intern(&recording->texts, text, strlen(text) + 1, 0);
}

static entry_id intern_place(struct recording *recording, const struct place *place)
{
    return table_intern(&recording->places, place, sizeof *place, 0);
}

static entry_id intern_library(struct recording *recording, const surefoot_frame *frame,
                               const surefoot_names *names)
{
    struct library key = {intern_text(recording, names->library), frame->stamp};
    entry_id known = table_find(&recording->libraries, &key, sizeof key);
    if (known || !key.path)
        return known;
    return table_intern(&recording->libraries, &key, sizeof key, library_fingerprint(frame, names));
}

static entry_id intern_named_place(struct recording *recording, const surefoot_frame *frame,
                                   const surefoot_names *names)
{
    enum place_kind kind = kind_of(frame);
    struct place place = {
        .kind = kind,
        .offset = kind == PLACE_C ? names->offset : 0,
        .owner = kind == PLACE_C ? intern_library(recording, frame, names)
                                 : intern_text(recording, names->class_name),
        .name = intern_text(recording, names->name),
    };
    return place.owner && place.name ? intern_place(recording, &place) : 0;
}

/* 0 if the arena is full. */
static entry_id place_of(struct recording *recording, const surefoot_frame *frame, char *name_space)
{
    /* Reports name methods, so a method's bci and tier need not multiply the entries. */
    enum place_kind kind = kind_of(frame);
    surefoot_frame key = *frame;
    if (kind == PLACE_JAVA)
        key = (surefoot_frame){.stamp = frame->stamp, .address = frame->address};
    entry_id known = table_find(&recording->frames, &key, sizeof key);
    if (known)
        return (entry_id)table_entry(&recording->frames, known)->value;

    /* A failure is not cached: the walker may learn of a new library a moment later. */
    surefoot_names names;
    if (!surefoot_describe(frame, &names, name_space, NAME_SPACE))
        return intern_place(recording,
                            &(struct place){.kind = kind == PLACE_GAP ? PLACE_GAP : PLACE_UNKNOWN});
    entry_id place = intern_named_place(recording, frame, &names);
    if (place)
        table_intern(&recording->frames, &key, sizeof key, place);
    return place;
}

/* 0 if the arena is full. */
static entry_id intern_stack(struct recording *recording, struct workspace *workspace, size_t depth)
{
    struct recorded_stack *stack = &workspace->stack;
    for (size_t i = 0; i < depth; i++) {
        stack->places[i] = place_of(recording, &workspace->frames[i], workspace->names);
        if (!stack->places[i])
            return 0;
    }
    size_t size = offsetof(struct recorded_stack, places) + depth * sizeof(entry_id);
    return table_intern(&recording->stacks, stack, size, 0);
}

static void walk_and_count(struct recording *recording, struct workspace *workspace,
                           const void *ucontext, uint64_t samples)
{
    surefoot_stack walk = {.frames = workspace->frames, .capacity = MAX_DEPTH};
    uint64_t start = clock_ns(CLOCK_MONOTONIC);
    surefoot_end end =
        surefoot_walk(&walk, ucontext, SUREFOOT_C_FRAMES | SUREFOOT_STOP_AT_JAVA_ROOT);
    uint64_t duration = clock_ns(CLOCK_MONOTONIC) - start;
    if (end == SUREFOOT_END_NOT_READY)
        return; /* the profile starts when the walker does */
    recording->walks++;
    recording->walk_ns += duration;

    workspace->stack.end = end;
    entry_id stack = intern_stack(recording, workspace, walk.count);
    if (stack)
        table_entry(&recording->stacks, stack)->value += samples;
    else
        recording->samples_over_memory_limit += samples;
}

void recorder_sample(struct recording *recording, const void *ucontext, uint64_t samples)
{
    struct workspace *workspace = borrow_workspace(recording);
    if (!workspace) {
        recording->samples_without_workspace += samples;
        return;
    }
    walk_and_count(recording, workspace, ucontext, samples);
    atomic_store_explicit(&workspace->taken, false, memory_order_release);
}
