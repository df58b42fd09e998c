/* Two hash sets that own their members. They allocate with calloc(), because libiberty's default
 * allocator ends the process when memory runs out, and the process may be a JVM. */
#include "report/profile.h"

#include <libiberty/hashtab.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "report/names.h"

#define INCOMPLETE_PREFIX "[incomplete: "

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

static size_t size_of_frames(const struct profile_stack *stack)
{
    return stack->depth * sizeof(const struct profile_frame *);
}

static hashval_t hash_stack(const void *member)
{
    const struct profile_stack *stack = member;
    return iterative_hash(stack->frames, size_of_frames(stack), 0);
}

static int stacks_are_equal(const void *left, const void *right)
{
    const struct profile_stack *a = left;
    const struct profile_stack *b = right;
    return a->depth == b->depth && memcmp(a->frames, b->frames, size_of_frames(a)) == 0;
}

struct profile *profile_new(void)
{
    struct profile *profile = calloc(1, sizeof *profile);
    if (!profile)
        return NULL;
    profile->frames = htab_create_alloc(0, hash_frame, frame_has_name, free, calloc, free);
    profile->stacks = htab_create_alloc(0, hash_stack, stacks_are_equal, free, calloc, free);
    if (profile->frames && profile->stacks)
        return profile;
    profile_free(profile);
    return NULL;
}

void profile_free(struct profile *profile)
{
    if (profile && profile->frames)
        htab_delete(profile->frames);
    if (profile && profile->stacks)
        htab_delete(profile->stacks);
    free(profile);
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

static const struct profile_frame *find_frame(const struct profile *profile, const char *name)
{
    return htab_find_with_hash(profile->frames, name, htab_hash_string(name));
}

static const struct profile_frame *new_frame(struct profile *profile, const char *name)
{
    size_t size = strlen(name) + 1;
    struct profile_frame *frame = malloc(sizeof *frame + size);
    if (!frame)
        return NULL;
    frame->index = profile_frame_count(profile);
    frame->marks_incomplete = strncmp(name, INCOMPLETE_PREFIX, strlen(INCOMPLETE_PREFIX)) == 0;
    memcpy(frame->name, name, size);
    return insert(profile->frames, name, hash_frame(frame), frame);
}

const struct profile_frame *profile_frame(struct profile *profile, const char *name)
{
    /* Most names are known and need no escapes, so look before making a copy. */
    const struct profile_frame *frame = find_frame(profile, name);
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

const struct profile_frame *profile_incomplete_marker(struct profile *profile, const char *reason)
{
    char name[128];
    snprintf(name, sizeof name, INCOMPLETE_PREFIX "%s]", reason);
    return profile_frame(profile, name);
}

size_t profile_frame_count(const struct profile *profile)
{
    return htab_elements(profile->frames);
}

static struct profile_stack *new_stack(struct profile *profile, const struct profile_stack *model,
                                       hashval_t hash)
{
    struct profile_stack *stack = malloc(sizeof *stack + size_of_frames(model));
    if (!stack)
        return NULL;
    *stack = (struct profile_stack){.depth = model->depth, .frames = (void *)(stack + 1)};
    memcpy(stack->frames, model->frames, size_of_frames(model));
    return insert(profile->stacks, model, hash, stack);
}

bool profile_add(struct profile *profile, const struct profile_stack *stack)
{
    hashval_t hash = hash_stack(stack);
    struct profile_stack *kept = htab_find_with_hash(profile->stacks, stack, hash);
    if (!kept)
        kept = new_stack(profile, stack, hash);
    if (!kept)
        return false;
    kept->samples += stack->samples;
    profile->samples += stack->samples;
    if (stack->frames[0]->marks_incomplete)
        profile->incomplete_samples += stack->samples;
    return true;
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

static int append_stack(void **slot, void *cursor)
{
    const struct profile_stack ***next = cursor;
    *(*next)++ = *slot;
    return true;
}

static int compare_stacks(const void *left, const void *right)
{
    const struct profile_stack *a = *(const struct profile_stack *const *)left;
    const struct profile_stack *b = *(const struct profile_stack *const *)right;
    for (size_t i = 0; i < a->depth && i < b->depth; i++)
        if (a->frames[i] != b->frames[i])
            return strcmp(a->frames[i]->name, b->frames[i]->name);
    return (a->depth > b->depth) - (a->depth < b->depth);
}

const struct profile_stack **profile_sorted_stacks(const struct profile *profile)
{
    size_t count = htab_elements(profile->stacks);
    const struct profile_stack **stacks = calloc(count + 1, sizeof(const struct profile_stack *));
    if (!stacks)
        return NULL;
    const struct profile_stack **next = stacks;
    htab_traverse_noresize(profile->stacks, append_stack, &next);
    qsort(stacks, count, sizeof(const struct profile_stack *), compare_stacks);
    return stacks;
}
