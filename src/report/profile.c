/* Hash sets that own their members. They allocate with calloc(), because libiberty's default
 * allocator ends the process when memory runs out, and the process may be a JVM. */
#include "report/profile.h"

#include <libiberty/hashtab.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/room.h"
#include "jfr/format.h"
#include "report/names.h"

static hashval_t hash_frame(const void *member)
{
    const struct profile_frame *frame = member;
    return htab_hash_string(frame->name);
}

static int frame_has_name(const void *member, const void *name)
{
    const struct profile_frame *frame = member;
    return strcmp(frame->name, name) == 0;
}

static uint64_t mixed(uint64_t hash, uint64_t word)
{
    return (hash ^ hash >> 29 ^ word) * 0x9e3779b97f4a7c15U;
}

static hashval_t hash_details(const void *member)
{
    const struct profile_frame *frame = member;
    const struct frame_details *details = &frame->details;
    uint64_t place = (uint64_t)details->offset << 32 | details->line;
    return (hashval_t)(mixed(mixed(mixed(0, frame->method_index), place), details->kind) >> 32);
}

static int details_are_equal(const void *left, const void *right)
{
    const struct profile_frame *a = left;
    const struct profile_frame *b = right;
    return a->method == b->method && memcmp(&a->details, &b->details, sizeof a->details) == 0;
}

static hashval_t hash_thread(const void *member)
{
    const struct profile_thread *thread = member;
    return htab_hash_string(thread->name);
}

static int thread_has_name(const void *member, const void *name)
{
    const struct profile_thread *thread = member;
    return strcmp(thread->name, name) == 0;
}

struct profile *profile_new(void)
{
    struct profile *profile = calloc(1, sizeof *profile);
    if (!profile)
        return NULL;
    profile->methods = htab_create_alloc(0, hash_frame, frame_has_name, free, calloc, free);
    profile->detailed_frames =
        htab_create_alloc(0, hash_details, details_are_equal, free, calloc, free);
    profile->texts = htab_create_alloc(0, htab_hash_string, htab_eq_string, free, calloc, free);
    profile->threads = htab_create_alloc(0, hash_thread, thread_has_name, free, calloc, free);
    if (profile->methods && profile->detailed_frames && profile->texts && profile->threads)
        return profile;
    profile_free(profile);
    return NULL;
}

void profile_free(struct profile *profile)
{
    for (struct profile *next; profile; profile = next) {
        htab_t sets[] = {profile->methods, profile->detailed_frames, profile->texts,
                         profile->threads, profile->libraries};
        for (size_t i = 0; i < sizeof sets / sizeof(htab_t); i++)
            if (sets[i])
                htab_delete(sets[i]);
        next = profile->next;
        for (size_t i = 0; i < profile->stack_count; i++)
            free(profile->stacks[i]);
        call_tree_clear(&profile->tree);
        free(profile->stacks);
        free(profile->frames);
        free(profile->path);
        free(profile->next_stack);
        free(profile->runs);
        free(profile);
    }
}

/* Gives `member` to `set`, or frees it. */
static void *insert(htab_t set, const void *key, hashval_t hash, void *member)
{
    void **slot = htab_find_slot_with_hash(set, key, hash, INSERT);
    if (slot)
        return *slot = member;
    free(member);
    return NULL;
}

static struct profile_frame *insert_frame(struct profile *profile, htab_t set, const void *key,
                                          hashval_t hash, struct profile_frame *frame)
{
    size_t index = profile_frame_count(profile);
    frame->index = (uint32_t)index;
    if (make_room(&profile->frames, &profile->frame_capacity, index + 1, sizeof(void *)))
        return profile->frames[index] = insert(set, key, hash, frame);
    free(frame);
    return NULL;
}

static struct profile_frame *find_frame(const struct profile *profile, const char *name)
{
    return htab_find_with_hash(profile->methods, name, htab_hash_string(name));
}

static struct profile_frame *new_frame(struct profile *profile, const char *name)
{
    size_t size = strlen(name) + 1;
    struct profile_frame *frame = malloc(sizeof *frame + size);
    if (!frame)
        return NULL;
    *frame =
        (struct profile_frame){.method_index = (uint32_t)profile_method_count(profile),
                               .name = memcpy(frame + 1, name, size),
                               .method = frame,
                               .details.kind = PROFILE_NO_KIND,
                               .marks_incomplete = strncmp(name, JFR_INCOMPLETE_PREFIX,
                                                           strlen(JFR_INCOMPLETE_PREFIX)) == 0,
                               .marks_unknown_callees = strcmp(name, JFR_UNKNOWN_CALLEES) == 0};
    return insert_frame(profile, profile->methods, name, hash_frame(frame), frame);
}

static struct profile_frame *frame_named(struct profile *profile, const char *name)
{
    /* Most names are known and need no escapes, so look before making a copy. */
    struct profile_frame *frame = find_frame(profile, name);
    if (frame)
        return frame;
    char *printable = name_made_printable(name);
    if (!printable)
        return NULL;
    frame = find_frame(profile, printable);
    if (!frame)
        frame = new_frame(profile, printable);
    free(printable);
    return frame;
}

const struct profile_frame *profile_frame(struct profile *profile, const char *name)
{
    return frame_named(profile, name);
}

const struct profile_frame *profile_java_frame(struct profile *profile, const char *name)
{
    struct profile_frame *frame = frame_named(profile, name);
    if (frame)
        frame->is_java = true;
    return frame;
}

const struct profile_frame *profile_incomplete_marker(struct profile *profile, const char *reason)
{
    char name[128];
    snprintf(name, sizeof name, JFR_INCOMPLETE_PREFIX "%s]", reason);
    return profile_frame(profile, name);
}

const struct profile_frame *profile_detailed_frame(struct profile *profile,
                                                   const struct profile_frame *method,
                                                   const struct frame_details *details)
{
    struct profile_frame model = *method;
    model.details = *details;
    hashval_t hash = hash_details(&model);
    struct profile_frame *frame = htab_find_with_hash(profile->detailed_frames, &model, hash);
    if (frame)
        return frame;
    frame = malloc(sizeof *frame);
    if (!frame)
        return NULL;
    *frame = model;
    return insert_frame(profile, profile->detailed_frames, frame, hash, frame);
}

const char *profile_text(struct profile *profile, const char *text)
{
    char *printable = name_made_printable(text);
    if (!printable)
        return NULL;
    hashval_t hash = htab_hash_string(printable);
    const char *kept = htab_find_with_hash(profile->texts, printable, hash);
    if (!kept)
        return insert(profile->texts, printable, hash, printable);
    free(printable);
    return kept;
}

size_t profile_frame_count(const struct profile *profile)
{
    return htab_elements(profile->methods) + htab_elements(profile->detailed_frames);
}

size_t profile_stack_count(const struct profile *profile)
{
    return profile->stack_count;
}

size_t profile_method_count(const struct profile *profile)
{
    return htab_elements(profile->methods);
}

size_t profile_thread_count(const struct profile *profile)
{
    return htab_elements(profile->threads);
}

/* The stack after the last is made ahead, so that the tree never has one that the list lacks. */
static bool prepare_for_stack(struct profile *profile, size_t depth)
{
    size_t states = profile->event == JFR_WALL ? PROFILE_STATE_COUNT : 0;
    if (!profile->next_stack)
        profile->next_stack = calloc(1, sizeof *profile->next_stack + states * sizeof(uint64_t));
    return profile->next_stack &&
           make_room(&profile->path, &profile->path_capacity, depth, sizeof(void *)) &&
           make_room(&profile->stacks, &profile->stack_capacity, profile->stack_count + 1,
                     sizeof(void *));
}

struct profile_stack *profile_stack(struct profile *profile, const uint32_t *frames, size_t depth)
{
    uint32_t node =
        prepare_for_stack(profile, depth) ? call_tree_add(&profile->tree, frames, depth) : 0;
    if (!node)
        return NULL;
    uint32_t index = profile->tree.nodes[node].label - CALL_TREE_END;
    if (index == profile->stack_count) {
        *profile->next_stack =
            (struct profile_stack){.index = index,
                                   .depth = (uint32_t)depth,
                                   .last_node = node,
                                   .is_incomplete = profile->frames[frames[0]]->marks_incomplete};
        profile->stacks[profile->stack_count++] = profile->next_stack;
        profile->next_stack = NULL;
    }
    return profile->stacks[index];
}

const struct profile_frame **profile_frames_of(const struct profile *profile,
                                               const struct profile_stack *stack, size_t shared)
{
    const struct call_node *nodes = profile->tree.nodes, *node = &nodes[stack->last_node];
    for (size_t i = stack->depth; i > shared; i--) {
        node = &nodes[node->parent];
        profile->path[i - 1] = profile->frames[node->label];
    }
    return profile->path;
}

static struct profile_thread *new_thread(struct profile *profile, const char *name)
{
    size_t size = strlen(name) + 1;
    struct profile_thread *thread = calloc(1, sizeof *thread + size);
    if (!thread)
        return NULL;
    thread->index = profile_thread_count(profile);
    memcpy(thread->name, name, size);
    return insert(profile->threads, name, hash_thread(thread), thread);
}

struct profile_thread *profile_thread(struct profile *profile, const char *name)
{
    char *printable = name_made_printable(name);
    if (!printable)
        return NULL;
    struct profile_thread *thread =
        htab_find_with_hash(profile->threads, printable, htab_hash_string(printable));
    if (!thread)
        thread = new_thread(profile, printable);
    free(printable);
    return thread;
}

void profile_count(struct profile *profile, struct profile_stack *stack,
                   struct profile_thread *thread, unsigned state, uint64_t samples)
{
    profile->samples += samples;
    profile->samples_in[state] += samples;
    stack->samples += samples;
    if (profile->event == JFR_WALL)
        stack->samples_in[state] += samples;
    thread->samples_in[state] += samples;
    if (stack->is_incomplete)
        profile->incomplete_samples += samples;
}

struct stack_mover {
    const struct frame_replacement *replacements;
    const uint32_t *indexes;
    struct call_tree old_tree;
    uint32_t *frames;
    size_t capacity;
};

static struct profile_stack *move_stack(struct profile *profile, struct stack_mover *mover,
                                        const struct profile_stack *old)
{
    const struct call_node *nodes = mover->old_tree.nodes;
    size_t depth = 0;
    for (uint32_t node = nodes[old->last_node].parent; node; node = nodes[node].parent) {
        size_t count = mover->replacements[nodes[node].label].count;
        depth += count ? count : 1;
    }
    if (!make_room(&mover->frames, &mover->capacity, depth, sizeof *mover->frames))
        return NULL;
    uint32_t *next = mover->frames + depth;
    for (uint32_t node = nodes[old->last_node].parent; node; node = nodes[node].parent) {
        struct frame_replacement with = mover->replacements[nodes[node].label];
        if (with.count == 0)
            *--next = nodes[node].label;
        while (with.count > 0)
            *--next = mover->indexes[with.first + --with.count];
    }
    struct profile_stack *stack = profile_stack(profile, mover->frames, depth);
    if (!stack)
        return NULL;
    stack->samples += old->samples;
    for (size_t state = 0; profile->event == JFR_WALL && state < PROFILE_STATE_COUNT; state++)
        stack->samples_in[state] += old->samples_in[state];
    return stack;
}

bool profile_replace_frames(struct profile *profile, const struct frame_replacement *replacements,
                            const uint32_t *indexes)
{
    struct stack_mover mover = {replacements, indexes, profile->tree, calloc(1, sizeof(uint32_t)),
                                1};
    struct profile_stack **old = profile->stacks;
    size_t count = profile->stack_count;
    profile->tree = (struct call_tree){0};
    profile->stacks = NULL;
    profile->stack_count = profile->stack_capacity = 0;
    struct profile_stack **moved = calloc(count + 1, sizeof(struct profile_stack *));
    bool ok = moved && mover.frames;
    for (size_t i = 0; ok && i < count; i++) {
        moved[i] = move_stack(profile, &mover, old[i]);
        ok = moved[i] != NULL;
    }
    for (size_t i = 0; ok && i < profile->run_count; i++)
        profile->runs[i].stack = moved[profile->runs[i].stack->index];
    for (size_t i = 0; i < count; i++)
        free(old[i]);
    free(old);
    free(moved);
    free(mover.frames);
    call_tree_clear(&mover.old_tree);
    return ok;
}

bool profile_add_run(struct profile *profile, const struct profile_run *run)
{
    if (!make_room(&profile->runs, &profile->run_capacity, profile->run_count + 1, sizeof *run))
        return false;
    profile->runs[profile->run_count++] = *run;
    return true;
}

static void multiply_states(uint64_t samples_in[PROFILE_STATE_COUNT], uint64_t factor)
{
    for (size_t state = 0; state < PROFILE_STATE_COUNT; state++)
        samples_in[state] *= factor;
}

static int multiply_thread(void **slot, void *factor)
{
    struct profile_thread *thread = *slot;
    multiply_states(thread->samples_in, *(uint64_t *)factor);
    return true;
}

static void multiply_samples(struct profile *profile, uint64_t factor)
{
    profile->samples *= factor;
    profile->incomplete_samples *= factor;
    multiply_states(profile->samples_in, factor);
    for (size_t i = 0; i < profile->run_count; i++)
        profile->runs[i].count *= factor;
    for (size_t i = 0; i < profile->stack_count; i++) {
        profile->stacks[i]->samples *= factor;
        if (profile->event == JFR_WALL)
            multiply_states(profile->stacks[i]->samples_in, factor);
    }
    htab_traverse_noresize(profile->threads, multiply_thread, &factor);
}

static uint64_t greatest_common_divisor(uint64_t a, uint64_t b)
{
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

uint64_t profile_admit_interval(struct profile *profile, uint64_t interval_ns)
{
    uint64_t old = profile->samples ? profile->facts.interval_ns : interval_ns;
    uint64_t common = greatest_common_divisor(old, interval_ns);
    profile->facts.interval_ns = common;
    if (old == interval_ns)
        return 1;
    profile->joins_intervals = true;
    if (common != old)
        multiply_samples(profile, old / common);
    return interval_ns / common;
}

void profile_add_facts(struct profile *profile, const struct profile_facts *facts)
{
    struct profile_facts *sum = &profile->facts;
    sum->interval_ns = facts->interval_ns;
    sum->tick_ns = facts->tick_ns;
    sum->jvms += facts->jvms;
    sum->cpu_ns += facts->cpu_ns;
    sum->walks += facts->walks;
    sum->walk_ns += facts->walk_ns;
    sum->perf_threads += facts->perf_threads;
    sum->timer_threads += facts->timer_threads;
    sum->unsampled_threads += facts->unsampled_threads;
    sum->samples_over_memory_limit += facts->samples_over_memory_limit;
}

static int place_thread(void **slot, void *threads)
{
    const struct profile_thread *thread = *slot;
    ((const struct profile_thread **)threads)[thread->index] = thread;
    return true;
}

static int compare_threads(const void *left, const void *right)
{
    const struct profile_thread *a = *(const struct profile_thread *const *)left;
    const struct profile_thread *b = *(const struct profile_thread *const *)right;
    return strcmp(a->name, b->name);
}

const struct profile_thread **profile_sorted_threads(const struct profile *profile)
{
    size_t count = profile_thread_count(profile);
    void *threads = calloc(count + 1, sizeof(const struct profile_thread *));
    if (threads) {
        htab_traverse_noresize(profile->threads, place_thread, threads);
        qsort(threads, count, sizeof(const struct profile_thread *), compare_threads);
    }
    return threads;
}

const char *profile_event_name(enum jfr_event event)
{
    return event == JFR_CPU ? "cpu" : "wall";
}
