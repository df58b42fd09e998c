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
                           const struct jfr_class *type, size_t number, make_function *make)
{
    if (memo->type != type) {
        free(memo->found);
        memo->found = checked(resolver, calloc(type->constants.count + 1, sizeof *memo->found));
        memo->type = memo->found ? type : NULL;
        if (!memo->found)
            return NULL;
    }
    struct jfr_record constant;
    bool is_there = jfr_read_constant(type, number, resolver->reader->events.end, &constant);
    void *made = is_there || !resolver->reader->is_partial ? make(resolver, &constant) : NULL;
    memo->found[number] = made ? made : &lacking;
    return made;
}

static inline void *recall(struct resolver *resolver, struct memo *memo,
                           const struct jfr_class *type, uint64_t key, make_function *make)
{
    size_t number = jfr_find_constant(&type->constants, key);
    void *found = memo->type == type ? memo->found[number] : NULL;
    if (!found)
        return make_and_note(resolver, memo, type, number, make);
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

/* Stands in a memo for each kind, and for no library. */
static const uint8_t kinds[PROFILE_KIND_COUNT];
static const char no_library[1];

static void *make_kind(struct resolver *resolver, const struct jfr_record *type)
{
    char *name = checked(resolver, jfr_text_of(type, "description"));
    size_t kind = 0;
    while (name && kind < PROFILE_NO_KIND && strcmp(name, jfr_frame_type_names[kind]) != 0)
        kind++;
    free(name);
    return (void *)&kinds[kind];
}

static void *make_library(struct resolver *resolver, const struct jfr_record *method)
{
    struct jfr_record class;
    jfr_constant_of(method, "type", &class);
    char *name = checked(resolver, jfr_text_of(&class, "name"));
    const char *library = name && *name ? profile_text(resolver->profile, name) : no_library;
    free(name);
    return checked(resolver, library);
}

static const struct profile_frame *
frame_of(struct resolver *resolver, const struct frame_fields *fields, const uint64_t *values)
{
    const uint8_t *kind = recall(resolver, &resolver->kinds, fields->kind.type,
                                 values[fields->kind.field], make_kind);
    struct frame_details details = {.kind = kind ? (uint32_t)(kind - kinds) : PROFILE_NO_KIND};
    const struct jfr_class *type = fields->method.type;
    uint64_t key = values[fields->method.field];
    const struct profile_frame *method =
        details.kind == JFR_KERNEL
            ? recall(resolver, &resolver->kernel_functions, type, key, make_kernel_frame)
            : recall(resolver, &resolver->methods, type, key, make_frame);
    if (!method || !resolver->selection->keeps_details)
        return method;
    details.line = (int32_t)values[fields->line] > 0 ? (uint32_t)values[fields->line] : 0;
    if (!method->is_java) {
        const char *library = recall(resolver, &resolver->libraries, type, key, make_library);
        details.library = library == no_library ? NULL : library;
    }
    struct locator *locator = resolver->locator;
    uint32_t offset = (uint32_t)values[fields->offset];
    if (locator && details.library && offset)
        return checked(resolver,
                       locator->locate(locator, resolver->profile, method, &details, offset));
    return checked(resolver, profile_detailed_frame(resolver->profile, method, &details));
}

const struct profile_frame *resolve_frame(struct resolver *resolver, struct jfr_cursor *items,
                                          const struct jfr_class *type)
{
    struct jfr_record frame;
    if (resolver->fields.type != type)
        resolver->fields = (struct frame_fields){
            type, jfr_reference_named(type, "method"), jfr_reference_named(type, "type"),
            jfr_number_field(type, "lineNumber"), jfr_number_field(type, "bytecodeIndex")};
    return jfr_take_record(items, type, &frame)
               ? frame_of(resolver, &resolver->fields, frame.values)
               : NULL;
}

static void *make_thread(struct resolver *resolver, const struct jfr_record *constant)
{
    char *name = jfr_text_of(constant, "javaName");
    if (name && !*name) {
        free(name);
        name = jfr_text_of(constant, "osName");
    }
    const char *unnamed = jfr_number_of(constant, "virtual") ? "[virtual]" : "[unnamed]";
    char *labels = jfr_text_of(constant, "labels");
    void *thread =
        name && labels ? profile_thread(resolver->profile, *name ? name : unnamed, labels) : NULL;
    free(labels);
    free(name);
    return checked(resolver, thread);
}

struct profile_thread *resolve_thread(struct resolver *resolver, const struct jfr_class *type,
                                      uint64_t key)
{
    return recall(resolver, &resolver->threads, type, key, make_thread);
}

static void *make_class(struct resolver *resolver, const struct jfr_record *constant)
{
    struct jfr_record class;
    char *given =
        checked(resolver,
                jfr_text_of(jfr_constant_of(constant, "type", &class) ? &class : constant, "name"));
    if (!given || (!*given && resolver->reader->is_partial)) {
        free(given);
        return NULL;
    }
    bool is_unknown = !*given || strcmp(given, JFR_UNKNOWN_CLASS) == 0;
    char *name = is_unknown ? strdup("[unknown class]") : name_of_class(given);
    const struct profile_frame *frame = name ? profile_class_frame(resolver->profile, name) : NULL;
    free(name);
    free(given);
    return checked(resolver, frame);
}

const struct profile_frame *resolve_class(struct resolver *resolver, const struct jfr_class *type,
                                          uint64_t key)
{
    return recall(resolver, &resolver->classes, type, key, make_class);
}

void resolver_clear(struct resolver *resolver)
{
    free(resolver->methods.found);
    free(resolver->kernel_functions.found);
    free(resolver->threads.found);
    free(resolver->classes.found);
    free(resolver->libraries.found);
    free(resolver->kinds.found);
}
