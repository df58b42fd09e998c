#include "report/resolve.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "report/names.h"

/* Stands in a memo for what was asked for and is not whole. */
static char lacking;

static void *checked(struct resolver *resolver, const void *allocated)
{
    resolver->is_out_of_memory |= !allocated;
    return (void *)allocated;
}

typedef void *make_function(struct resolver *resolver, const struct jfr_record *constant);

static void *make_and_note(struct resolver *resolver, struct memo *memo,
                           const struct jfr_class *type, size_t slot, make_function *make)
{
    if (memo->type != type) {
        free(memo->found);
        memo->found = checked(resolver, calloc(type->slot_count + 1, sizeof *memo->found));
        memo->type = memo->found ? type : NULL;
        if (!memo->found)
            return NULL;
    }
    struct jfr_record constant;
    bool is_there = jfr_read_constant(type, slot, resolver->reader->events.end, &constant);
    void *made = is_there || !resolver->reader->is_partial ? make(resolver, &constant) : NULL;
    memo->found[slot] = made ? made : &lacking;
    return made;
}

static inline void *recall(struct resolver *resolver, struct memo *memo,
                           const struct jfr_class *type, uint64_t key, make_function *make)
{
    size_t slot = jfr_find_constant(type, key);
    void *found = memo->type == type ? memo->found[slot] : NULL;
    if (!found)
        return make_and_note(resolver, memo, type, slot, make);
    return found == &lacking ? NULL : found;
}

/* async-profiler's stand-ins for code that has no descriptor: any such code, and the kernel's. */
static bool is_java(const char *descriptor)
{
    return strcmp(descriptor, JFR_NO_DESCRIPTOR) != 0 && strcmp(descriptor, "(Lk;)L;") != 0;
}

static const struct profile_frame *frame_for(struct resolver *resolver, const char *class_name,
                                             const char *name, const char *descriptor)
{
    struct profile *profile = resolver->profile;
    if (resolver->reader->is_partial && (!*name || (is_java(descriptor) && !*class_name)))
        return NULL;
    if (!*name || !*class_name || !is_java(descriptor))
        return checked(resolver, profile_frame(profile, *name ? name : "[unknown]"));
    char *whole = name_of_java_method(class_name, name);
    const struct profile_frame *frame = whole ? profile_java_frame(profile, whole) : NULL;
    free(whole);
    return checked(resolver, frame);
}

static void *make_frame(struct resolver *resolver, const struct jfr_record *method)
{
    struct jfr_record class;
    jfr_constant_of(method, "type", &class);
    char *class_name = checked(resolver, jfr_text_of(&class, "name"));
    char *name = checked(resolver, jfr_text_of(method, "name"));
    char *descriptor = checked(resolver, jfr_text_of(method, "descriptor"));
    const struct profile_frame *frame =
        class_name && name && descriptor ? frame_for(resolver, class_name, name, descriptor) : NULL;
    free(class_name);
    free(name);
    free(descriptor);
    return (void *)frame;
}

/* The suffix tells it from a library's function of the same name. */
static void *make_kernel_frame(struct resolver *resolver, const struct jfr_record *method)
{
    char *name = checked(resolver, jfr_text_of(method, "name"));
    if (!name || (!*name && resolver->reader->is_partial)) {
        free(name);
        return NULL;
    }
    char *marked;
    if (asprintf(&marked, "%s_[k]", *name ? name : "[unknown]") < 0)
        marked = NULL;
    const struct profile_frame *frame = marked ? profile_frame(resolver->profile, marked) : NULL;
    free(marked);
    free(name);
    return checked(resolver, frame);
}

static void find_kernel_key(struct resolver *resolver, const struct jfr_class *frame_types)
{
    resolver->frame_types = frame_types;
    resolver->kernel_key = UINT64_MAX;
    for (size_t slot = 0; slot < frame_types->slot_count; slot++) {
        struct jfr_record type;
        if (!jfr_read_constant(frame_types, slot, resolver->reader->events.end, &type))
            continue;
        char *name = checked(resolver, jfr_text_of(&type, "description"));
        if (name && strcmp(name, jfr_frame_type_names[JFR_KERNEL]) == 0)
            resolver->kernel_key = frame_types->slots[slot].key;
        free(name);
    }
}

static bool reserve_frames(struct resolver *resolver, size_t count)
{
    if (count <= resolver->frame_capacity)
        return true;
    free(resolver->frames);
    resolver->frames = checked(resolver, calloc(2 * count, sizeof(const struct profile_frame *)));
    resolver->frame_capacity = resolver->frames ? 2 * count : 0;
    return resolver->frames != NULL;
}

/* The file has the innermost frame first. Returns the outermost, or NULL if any is lacking. */
static const struct profile_frame *take_frames(struct resolver *resolver, struct jfr_cursor *items,
                                               const struct jfr_class *type,
                                               struct profile_stack *stack)
{
    struct jfr_reference method = jfr_reference_named(type, "method");
    struct jfr_reference kind = jfr_reference_named(type, "type");
    if (resolver->frame_types != kind.type)
        find_kernel_key(resolver, kind.type);
    struct jfr_record frame;
    const struct profile_frame *found = NULL;
    for (size_t i = stack->depth; i > 0; i--) {
        if (!jfr_take_record(items, type, &frame))
            return NULL;
        uint64_t key = frame.values[method.field];
        found =
            frame.values[kind.field] == resolver->kernel_key
                ? recall(resolver, &resolver->kernel_functions, method.type, key, make_kernel_frame)
                : recall(resolver, &resolver->methods, method.type, key, make_frame);
        if (!found)
            return NULL;
        stack->frames[i - 1] = found;
    }
    return found;
}

static void *make_stack(struct resolver *resolver, const struct jfr_record *trace)
{
    struct jfr_cursor items;
    const struct jfr_class *type;
    size_t count = jfr_records_of(trace, "frames", &items, &type);
    size_t depth = count < MOST_FRAMES ? count : MOST_FRAMES;
    if (!reserve_frames(resolver, depth + 1))
        return NULL;
    struct profile_stack stack = {.depth = depth, .frames = resolver->frames + 1};
    const struct profile_frame *outermost = take_frames(resolver, &items, type, &stack);
    if (depth > 0 && !outermost)
        return NULL;

    bool is_cut = depth < count || jfr_number_of(trace, "truncated");
    if (!outermost || (is_cut && !outermost->marks_incomplete)) {
        const char *reason = depth ? "depth limit" : "no stack";
        stack.depth++;
        *--stack.frames = checked(resolver, profile_incomplete_marker(resolver->profile, reason));
    }
    return stack.frames[0] ? checked(resolver, profile_stack(resolver->profile, &stack)) : NULL;
}

static void *make_thread(struct resolver *resolver, const struct jfr_record *constant)
{
    char *name = jfr_text_of(constant, "javaName");
    if (name && !*name) {
        free(name);
        name = jfr_text_of(constant, "osName");
    }
    const char *unnamed = jfr_number_of(constant, "virtual") ? "[virtual]" : "[unnamed]";
    void *thread = name ? profile_thread(resolver->profile, *name ? name : unnamed) : NULL;
    free(name);
    return checked(resolver, thread);
}

struct profile_stack *resolve_stack(struct resolver *resolver, const struct jfr_class *type,
                                    uint64_t key)
{
    return recall(resolver, &resolver->stacks, type, key, make_stack);
}

struct profile_thread *resolve_thread(struct resolver *resolver, const struct jfr_class *type,
                                      uint64_t key)
{
    return recall(resolver, &resolver->threads, type, key, make_thread);
}

void resolver_clear(struct resolver *resolver)
{
    free(resolver->stacks.found);
    free(resolver->methods.found);
    free(resolver->kernel_functions.found);
    free(resolver->threads.found);
    free(resolver->frames);
}
