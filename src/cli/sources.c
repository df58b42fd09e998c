/* Frames are taken library by library, so that one debug file is open at a time. Their offsets have
 * then done their work and are dropped, which joins the stacks that differ in nothing else. */
#include "cli/sources.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/sources_dwarf.h"
#include "cli/sources_file.h"
#include "common/message.h"
#include "common/room.h"
#include "report/libraries.h"
#include "report/names.h"

struct pass {
    struct profile *profile;
    struct frame_replacement *replacements; /* by frame */
    uint32_t *indexes;
    size_t index_count, index_capacity;
};

static bool append(struct pass *pass, const struct profile_frame *old,
                   const struct profile_frame *method, const struct frame_details *details)
{
    const struct profile_frame *frame =
        method ? profile_detailed_frame(pass->profile, method, details) : NULL;
    if (!frame ||
        !make_room(&pass->indexes, &pass->index_capacity, pass->index_count + 1, sizeof(uint32_t)))
        return false;
    struct frame_replacement *replacement = &pass->replacements[old->index];
    if (replacement->count++ == 0)
        replacement->first = pass->index_count;
    pass->indexes[pass->index_count++] = frame->index;
    return true;
}

/* A function keeps its symbol's name, as in every other report, unless it had none. */
static const struct profile_frame *method_at(struct pass *pass, const struct profile_frame *old,
                                             const struct source_place *place, bool is_inlined)
{
    if (!is_inlined && (old->name[0] != '[' || !place->function))
        return old->method;
    char *name = name_of_c_function(old->details.library, place->function);
    const struct profile_frame *method = name ? profile_frame(pass->profile, name) : NULL;
    free(name);
    return method;
}

static const char *source_at(struct pass *pass, const struct source_place *place)
{
    char *path;
    if (asprintf(&path, "%s%s%s", place->folder, *place->folder ? "/" : "", place->file) < 0)
        return NULL;
    const char *source = profile_text(pass->profile, path);
    free(path);
    return source;
}

/* `index` is NULL if the library has no debug file. */
static bool replace_frame(struct pass *pass, const struct profile_frame *old,
                          struct source_index *index)
{
    const struct source_place *places = NULL;
    size_t count = 0;
    if (index && !source_index_find(index, old->details.offset, &places, &count))
        return false;
    struct frame_details details = {.library = old->details.library, .kind = old->details.kind};
    for (size_t i = 0; i < count; i++) {
        details.kind = i ? JFR_INLINED : old->details.kind;
        details.line = places[i].line;
        details.source = places[i].file ? source_at(pass, &places[i]) : NULL;
        if ((places[i].file && !details.source) ||
            !append(pass, old, method_at(pass, old, &places[i], i > 0), &details))
            return false;
    }
    return count || append(pass, old, old->method, &details);
}

static bool was_told(const struct profile *chain, const struct profile *now, const char *name)
{
    for (; chain != now; chain = chain->next)
        for (size_t i = 0; i < profile_frame_count(chain); i++)
            if (chain->frames[i]->details.library &&
                strcmp(chain->frames[i]->details.library, name) == 0)
                return true;
    return false;
}

static void open_library(struct debug_file *debug, const struct profile *chain,
                         const struct profile *profile, const char *name)
{
    const struct profile_library *library = library_named(profile, name);
    *debug = (struct debug_file){.fd = -1};
    if (!library)
        return;
    const char *why = NULL;
    if (library->is_ambiguous)
        why = "the recording has several builds of that name";
    else if (debug_file_open(debug, &library->file) == DEBUG_OTHER_BUILD)
        why = "the file is not the build that was recorded";
    if (why && !was_told(chain, profile, name))
        complain("no source lines for %s: %s", name, why);
}

static int compare_libraries(const void *left, const void *right)
{
    const struct profile_frame *a = *(const struct profile_frame *const *)left;
    const struct profile_frame *b = *(const struct profile_frame *const *)right;
    int order = strcmp(a->details.library, b->details.library);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

static bool replace_frames(struct pass *pass, const struct profile *chain,
                           const struct profile_frame **frames)
{
    bool ok = true;
    while (ok && *frames) {
        const char *name = (*frames)->details.library;
        struct debug_file debug;
        open_library(&debug, chain, pass->profile, name);
        struct source_index *index = debug.dwarf ? source_index_new(debug.dwarf) : NULL;
        ok = index || !debug.dwarf;
        for (; ok && *frames && (*frames)->details.library == name; frames++)
            ok = replace_frame(pass, *frames, index);
        source_index_free(index);
        debug_file_close(&debug);
    }
    return ok;
}

static bool add_to(struct profile *profile, const struct profile *chain)
{
    size_t all = profile_frame_count(profile);
    size_t count = 0;
    struct pass pass = {.profile = profile,
                        .replacements = calloc(all + 1, sizeof *pass.replacements)};
    const struct profile_frame **frames = calloc(all + 1, sizeof(const struct profile_frame *));
    bool ok = pass.replacements && frames;
    for (size_t i = 0; ok && i < all; i++)
        if (profile->frames[i]->details.library && profile->frames[i]->details.offset)
            frames[count++] = profile->frames[i];
    if (count) {
        qsort(frames, count, sizeof(const struct profile_frame *), compare_libraries);
        ok = replace_frames(&pass, chain, frames) &&
             profile_replace_frames(profile, pass.replacements, pass.indexes);
    }
    free(frames);
    free(pass.replacements);
    free(pass.indexes);
    return ok;
}

bool sources_add(struct profile *chain)
{
    for (struct profile *profile = chain; profile; profile = profile->next)
        if (!add_to(profile, chain))
            return complain("cannot look up source lines: out of memory");
    return true;
}
