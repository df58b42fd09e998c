/* A library's debug file is opened at its first frame, and stays open until a chunk has another
 * build under that name. */
#include "cli/sources.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/sources_dwarf.h"
#include "cli/sources_file.h"
#include "common/message.h"
#include "report/names.h"

struct library {
    struct jfr_library file; /* its texts are its own, and its name is printable */
    uint64_t chunk;          /* the last that named it */
    bool is_ambiguous;       /* that chunk has several builds, and no frame says which it is in */
    bool was_opened, was_told;
    struct debug_file debug;
    struct source_index *index; /* NULL if it has no debug file */
    void *answers;              /* a tree of struct answer */
};

/* Every chunk asks again, and libdw is slow. */
struct answer {
    struct question {
        const struct profile_frame *method;
        uint32_t offset, kind;
    } question;
    const struct profile_frame *frame;
};

static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct library *)left)->file.name,
                  ((const struct library *)right)->file.name);
}

static int by_question(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct question));
}

static struct library *library_named(const struct sources *sources, const char *name)
{
    struct library **found =
        tfind(&(struct library){.file.name = name}, &sources->libraries, by_name);
    return found ? *found : NULL;
}

static void free_library(void *member)
{
    struct library *library = member;
    tdestroy(library->answers, free);
    source_index_free(library->index);
    debug_file_close(&library->debug);
    free(library);
}

static struct library *add_library(struct sources *sources, const struct jfr_library *file)
{
    size_t size = strlen(file->name) + strlen(file->path) + strlen(file->build_id) + 3;
    struct library *library = malloc(sizeof *library + size);
    if (!library)
        return NULL;
    char *name = (char *)(library + 1);
    char *path = stpcpy(name, file->name) + 1;
    char *build_id = stpcpy(path, file->path) + 1;
    stpcpy(build_id, file->build_id);
    *library =
        (struct library){{name, path, build_id, file->size, file->modified_ns}, .debug.fd = -1};
    if (tsearch(library, &sources->libraries, by_name))
        return library;
    free(library);
    return NULL;
}

static bool is_same_build(const struct jfr_library *a, const struct jfr_library *b)
{
    return strcmp(a->build_id, b->build_id) == 0 &&
           (*a->build_id || (a->size == b->size && a->modified_ns == b->modified_ns));
}

static bool learn_named(struct sources *sources, const struct jfr_library *file, uint64_t chunk)
{
    struct library *library = library_named(sources, file->name);
    if (library && library->chunk == chunk) {
        library->is_ambiguous |= !is_same_build(&library->file, file);
        return true;
    }
    if (library && !is_same_build(&library->file, file)) {
        tdelete(library, &sources->libraries, by_name);
        free_library(library);
        library = NULL;
    }
    library = library ? library : add_library(sources, file);
    if (library) {
        library->chunk = chunk;
        library->is_ambiguous = false;
    }
    return library != NULL;
}

static bool learn(struct locator *locator, const struct jfr_library *file, uint64_t chunk)
{
    struct jfr_library printable = *file;
    char *name = name_made_printable(file->name);
    printable.name = name;
    bool ok = name && learn_named((struct sources *)locator, &printable, chunk);
    free(name);
    return ok;
}

static void tell_of_no_lines(struct library *library, const char *why)
{
    if (!library->was_told)
        complain("no source lines for %s: %s", library->file.name, why);
    library->was_told = true;
}

static bool open_library(struct library *library)
{
    library->was_opened = true;
    if (debug_file_open(&library->debug, &library->file) == DEBUG_OTHER_BUILD)
        tell_of_no_lines(library, "the file is not the build that was recorded");
    library->index = library->debug.dwarf ? source_index_new(library->debug.dwarf) : NULL;
    return library->index || !library->debug.dwarf;
}

/* A function keeps its symbol's name, as in every other report, unless it had none. */
static const struct profile_frame *method_at(struct profile *profile,
                                             const struct profile_frame *recorded,
                                             const struct frame_details *details,
                                             const struct source_place *place)
{
    if (!details->host && (recorded->name[0] != '[' || !place->function))
        return recorded;
    char *name = name_of_c_function(details->library, place->function);
    const struct profile_frame *method = name ? profile_frame(profile, name) : NULL;
    free(name);
    return method;
}

static const char *source_at(struct profile *profile, const struct source_place *place)
{
    char *path;
    if (asprintf(&path, "%s%s%s", place->folder, *place->folder ? "/" : "", place->file) < 0)
        return NULL;
    const char *source = profile_text(profile, path);
    free(path);
    return source;
}

static const struct profile_frame *look_up(struct source_index *index, struct profile *profile,
                                           struct question question, struct frame_details details)
{
    const struct source_place *places = NULL;
    size_t count = 0;
    if (!source_index_find(index, question.offset, &places, &count))
        return NULL;
    for (const struct source_place *place = places; count > 0; count--, place++) {
        const struct profile_frame *method = method_at(profile, question.method, &details, place);
        details.line = place->line;
        details.source = place->file ? source_at(profile, place) : NULL;
        if (!method || (place->file && !details.source))
            return NULL;
        details.host = profile_detailed_frame(profile, method, &details);
        details.kind = JFR_INLINED;
        if (!details.host)
            return NULL;
    }
    return details.host ? details.host : profile_detailed_frame(profile, question.method, &details);
}

static const struct profile_frame *answer_for(struct library *library, struct profile *profile,
                                              struct question question,
                                              const struct frame_details *details)
{
    struct answer **known = tfind(&question, &library->answers, by_question);
    if (known)
        return (*known)->frame;
    struct answer *answer = malloc(sizeof *answer);
    if (answer)
        *answer = (struct answer){question, look_up(library->index, profile, question, *details)};
    if (answer && answer->frame && tsearch(answer, &library->answers, by_question))
        return answer->frame;
    free(answer);
    return NULL;
}

static const struct profile_frame *locate(struct locator *locator, struct profile *profile,
                                          const struct profile_frame *method,
                                          const struct frame_details *details, uint32_t offset)
{
    struct library *library = library_named((struct sources *)locator, details->library);
    if (library && library->is_ambiguous)
        tell_of_no_lines(library, "the recording has several builds of that name");
    else if (library && !library->was_opened && !open_library(library))
        return NULL;
    return library && library->index && !library->is_ambiguous
               ? answer_for(library, profile, (struct question){method, offset, details->kind},
                            details)
               : profile_detailed_frame(profile, method, details);
}

void sources_begin(struct sources *sources)
{
    *sources = (struct sources){.locator = {learn, locate}};
}

void sources_end(struct sources *sources)
{
    tdestroy(sources->libraries, free_library);
}
