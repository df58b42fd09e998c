#include "report/libraries.h"

#include <libiberty/hashtab.h>
#include <stdlib.h>
#include <string.h>

static hashval_t hash_library(const void *member)
{
    const struct profile_library *library = member;
    return htab_hash_pointer(library->file.name);
}

static int library_has_name(const void *member, const void *name)
{
    const struct profile_library *library = member;
    return library->file.name == name;
}

static struct profile_library *find(const struct profile *profile, const char *name)
{
    return profile->libraries
               ? htab_find_with_hash(profile->libraries, name, htab_hash_pointer(name))
               : NULL;
}

const struct profile_library *library_named(const struct profile *profile, const char *name)
{
    return find(profile, name);
}

static bool is_same_build(const struct jfr_library *a, const struct jfr_library *b)
{
    return strcmp(a->build_id, b->build_id) == 0 &&
           (*a->build_id || (a->size == b->size && a->modified_ns == b->modified_ns));
}

static bool add(struct profile *profile, const struct jfr_library *file)
{
    struct profile_library *library = find(profile, file->name);
    if (library) {
        library->is_ambiguous |= !is_same_build(&library->file, file);
        return true;
    }
    if (!profile->libraries)
        profile->libraries =
            htab_create_alloc(0, hash_library, library_has_name, free, calloc, free);
    size_t path_size = strlen(file->path) + 1;
    size_t id_size = strlen(file->build_id) + 1;
    library = profile->libraries ? malloc(sizeof *library + path_size + id_size) : NULL;
    void **slot = library ? htab_find_slot_with_hash(profile->libraries, file->name,
                                                     htab_hash_pointer(file->name), INSERT)
                          : NULL;
    if (!slot) {
        free(library);
        return false;
    }
    char *texts = (char *)(library + 1);
    *library = (struct profile_library){.file = *file};
    library->file.path = memcpy(texts, file->path, path_size);
    library->file.build_id = memcpy(texts + path_size, file->build_id, id_size);
    *slot = library;
    return true;
}

static bool read_library(struct profile *profile, const struct jfr_record *event)
{
    char *name = jfr_text_of(event, "name");
    char *path = jfr_text_of(event, "path");
    char *build_id = jfr_text_of(event, "buildId");
    struct jfr_library file = {name ? profile_text(profile, name) : NULL, path, build_id,
                               jfr_number_of(event, "size"), jfr_number_of(event, "modified")};
    bool ok = file.name && path && build_id && add(profile, &file);
    free(name);
    free(path);
    free(build_id);
    return ok;
}

bool libraries_read(struct profile *profile, const struct jfr_reader *reader)
{
    const struct jfr_class *type = jfr_class_named(&reader->catalog, JFR_LIBRARY);
    struct jfr_cursor events = reader->events;
    struct jfr_cursor body;
    struct jfr_record event;
    for (uint64_t type_id; type && jfr_take_event(&events, &type_id, &body);)
        if (type_id == type->id && jfr_read_event(reader, &body, type, &event) &&
            !read_library(profile, &event))
            return false;
    return true;
}
