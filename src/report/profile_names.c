/* A profile's frames, texts and threads, each of which exists once. The hash sets own their
 * members. They allocate with calloc(), because libiberty's default allocator ends the process when
 * memory runs out, and the process may be a JVM. */
#include "report/profile_names.h"

#include <libiberty/hashtab.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/name_set.h"
#include "common/room.h"
#include "jfr/format.h"
#include "report/names.h"

static uint64_t mixed(uint64_t hash, uint64_t word)
{
    return (hash ^ hash >> 29 ^ word) * 0x9e3779b97f4a7c15U;
}

static hashval_t hash_details(const void *member)
{
    const struct profile_frame *frame = member;
    const struct frame_details *details = &frame->details;
    uint64_t place = (uint64_t)details->kind << 32 | details->line;
    uint64_t hash = mixed(mixed(0, frame->method_index), place);
    return (hashval_t)(mixed(hash, (uintptr_t)details->host) >> 32);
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
    return (hashval_t)(mixed(mixed(0, (uintptr_t)thread->name), (uintptr_t)thread->all_labels) >>
                       32);
}

static int threads_are_equal(const void *left, const void *right)
{
    const struct profile_thread *a = left;
    const struct profile_thread *b = right;
    return a->name == b->name && a->all_labels == b->all_labels;
}

bool profile_begin_names(struct profile *profile)
{
    profile->methods = name_set_create();
    profile->detailed_frames =
        htab_create_alloc(0, hash_details, details_are_equal, free, calloc, free);
    profile->texts = htab_create_alloc(0, htab_hash_string, htab_eq_string, free, calloc, free);
    profile->thread_names =
        htab_create_alloc(0, hash_thread, threads_are_equal, free, calloc, free);
    return profile->methods && profile->detailed_frames && profile->texts && profile->thread_names;
}

void profile_free_names(struct profile *profile)
{
    htab_t sets[] = {profile->methods, profile->detailed_frames, profile->texts,
                     profile->thread_names};
    for (size_t i = 0; i < sizeof sets / sizeof(htab_t); i++)
        if (sets[i])
            htab_delete(sets[i]);
    free(profile->frames);
    free(profile->threads);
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

static bool make_room_for_frame(struct profile *profile)
{
    return make_room(&profile->frames, &profile->frame_capacity, profile_frame_count(profile) + 1,
                     sizeof(void *));
}

static struct profile_frame *new_frame(struct profile *profile, const char *name)
{
    size_t index = profile_frame_count(profile), method_index = profile_method_count(profile);
    struct profile_frame *frame =
        make_room_for_frame(profile) ? name_set_add(profile->methods, name, sizeof *frame) : NULL;
    if (!frame)
        return NULL;
    *frame =
        (struct profile_frame){.name = frame->name,
                               .index = (uint32_t)index,
                               .method_index = (uint32_t)method_index,
                               .method = frame,
                               .details.kind = PROFILE_NO_KIND,
                               .marks_incomplete = strncmp(name, JFR_INCOMPLETE_PREFIX,
                                                           strlen(JFR_INCOMPLETE_PREFIX)) == 0,
                               .marks_unknown_callees = strcmp(name, JFR_UNKNOWN_CALLEES) == 0};
    return profile->frames[index] = frame;
}

static struct profile_frame *frame_named(struct profile *profile, const char *name)
{
    /* Most names are known and need no escapes, so look before making a copy. */
    struct profile_frame *frame = name_set_find(profile->methods, name);
    if (frame)
        return frame;
    char *printable = name_made_printable(name);
    if (!printable)
        return NULL;
    frame = name_set_find(profile->methods, printable);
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

const struct profile_frame *profile_class_frame(struct profile *profile, const char *name)
{
    struct profile_frame *frame = frame_named(profile, name);
    if (frame)
        frame->is_class = true;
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
    frame = make_room_for_frame(profile) ? malloc(sizeof *frame) : NULL;
    if (!frame)
        return NULL;
    model.index = (uint32_t)profile_frame_count(profile);
    *frame = model;
    return profile->frames[model.index] = insert(profile->detailed_frames, frame, hash, frame);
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

size_t profile_method_count(const struct profile *profile)
{
    return htab_elements(profile->methods);
}

size_t profile_thread_count(const struct profile *profile)
{
    return htab_elements(profile->thread_names);
}

/* Cuts up `lines`. One with no '=' is no label. */
static bool add_labels(struct profile *profile, struct profile_thread *thread, char *lines)
{
    for (char *value; (value = strsep(&lines, "\n"));) {
        struct profile_label label = {.whole = profile_text(profile, value)};
        label.key = profile_text(profile, strsep(&value, "="));
        if (!value)
            continue;
        label.value = profile_text(profile, value);
        if (!label.whole || !label.key || !label.value)
            return false;
        thread->labels[thread->label_count++] = label;
    }
    return true;
}

static struct profile_thread *new_thread(struct profile *profile, struct profile_thread *model,
                                         const char *labels)
{
    size_t most = 0;
    for (const char *at = labels; (at = strchr(at, '=')); at++)
        most++;
    size_t index = profile_thread_count(profile);
    model->index = (uint32_t)index;
    char *lines = strdup(labels);
    struct profile_thread *thread = malloc(sizeof *thread + most * sizeof *thread->labels);
    if (thread)
        *thread = *model;
    bool is_made =
        lines && thread && (!most || add_labels(profile, thread, lines)) &&
        make_room(&profile->threads, &profile->thread_capacity, index + 1, sizeof(void *));
    free(lines);
    if (is_made)
        return profile->threads[index] =
                   insert(profile->thread_names, thread, hash_thread(thread), thread);
    free(thread);
    return NULL;
}

struct profile_thread *profile_thread(struct profile *profile, const char *name, const char *labels)
{
    struct profile_thread model = {.name = profile_text(profile, name),
                                   .all_labels = profile_text(profile, labels)};
    if (!model.name || !model.all_labels)
        return NULL;
    struct profile_thread *thread = htab_find(profile->thread_names, &model);
    return thread ? thread : new_thread(profile, &model, labels);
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
    const struct profile_thread **threads = calloc(count + 1, sizeof(void *));
    if (threads && count) {
        memcpy(threads, profile->threads, count * sizeof(void *));
        qsort(threads, count, sizeof(void *), compare_threads);
    }
    return threads;
}
