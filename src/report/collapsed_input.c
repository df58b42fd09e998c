/* A line is frames with ';' between them, white space, and a count. */
#include "report/collapsed_input.h"

#include <ctype.h>
#include <inttypes.h>
#include <libiberty/hashtab.h>
#include <stdlib.h>
#include <string.h>

#include "common/message.h"
#include "common/name_set.h"
#include "common/room.h"
#include "report/filter.h"
#include "report/names.h"
#include "report/resolve_stacks.h"

enum { LONGEST_LINE = 64 << 20 };
static const uint64_t most_samples = UINT64_C(1) << 53; /* what a page's numbers hold exactly */

struct known_word {
    const char *word;
    const struct profile_frame *frame;
};

struct text_load {
    const char *name;
    const struct selection *selection;
    struct profile *profile;
    struct profile_thread *thread;
    htab_t words; /* of struct known_word */
    char *line;
    uint32_t *frames;
    size_t line_capacity, frame_capacity;
    uint64_t line_number, stacks;
};

/* Cuts off the suffix by which async-profiler tells a Java frame's tier. */
static uint32_t take_kind(char *word)
{
    static const char *const suffixes[] = {[JFR_INTERPRETED] = "_[0]",
                                           [JFR_C2] = "_[j]",
                                           [JFR_INLINED] = "_[i]",
                                           [JFR_C1] = "_[1]",
                                           [JFR_KERNEL] = "_[k]"};
    size_t length = strlen(word), size = strlen("_[0]");
    for (uint32_t kind = 0; length > size && kind < PROFILE_NO_KIND; kind++) {
        if (suffixes[kind] && strcmp(word + length - size, suffixes[kind]) == 0) {
            word[kind == JFR_KERNEL ? length : length - size] = '\0';
            return kind;
        }
    }
    return PROFILE_NO_KIND;
}

static uint32_t take_line_number(char *word)
{
    char *colon = strrchr(word, ':');
    size_t digits = colon && colon > word ? strspn(colon + 1, "0123456789") : 0;
    if (digits == 0 || digits > 9 || colon[1 + digits])
        return 0;
    *colon = '\0';
    return (uint32_t)strtoul(colon + 1, NULL, 10);
}

/* The dot between a class and its method, which "foo.cold" and "/lib/libc.so.6" lack. */
static char *dot_of_java(char *word)
{
    char *dot = strrchr(word, '.');
    if (!dot || isdigit((unsigned char)dot[1]) || strchr("/[", *word) || strstr(word, "::") ||
        strcmp(dot, ".so") == 0)
        return NULL;
    for (const char *at = word; at < dot; at++)
        if (*at == '$' || (isupper((unsigned char)*at) && (at == word || strchr("./", at[-1]))))
            return dot;
    return NULL;
}

static const struct profile_frame *make_frame(const struct text_load *load, char *word)
{
    struct frame_details details = {.kind = take_kind(word)};
    details.line = take_line_number(word);
    char *dot = dot_of_java(word);
    const struct profile_frame *method;
    if (dot) {
        *dot = '\0';
        char *name = name_of_java_method(word, dot + 1);
        method = name ? profile_java_frame(load->profile, name) : NULL;
        free(name);
    } else {
        method = profile_frame(load->profile, *word ? word : "[unknown]");
    }
    return method && load->selection->keeps_details &&
                   (details.kind != PROFILE_NO_KIND || details.line)
               ? profile_detailed_frame(load->profile, method, &details)
               : method;
}

static const struct profile_frame *frame_for(struct text_load *load, char *word)
{
    struct known_word *known = name_set_find(load->words, word);
    if (!known && (known = name_set_add(load->words, word, sizeof *known)))
        known->frame = make_frame(load, word);
    return known ? known->frame : NULL;
}

static bool count_stack(struct text_load *load, char *words, uint64_t samples)
{
    size_t depth = 0;
    for (char *word; (word = strsep(&words, ";")); depth++) {
        if (depth == MOST_FRAMES)
            return complain("'%s' has over %d frames in line %" PRIu64 ", which is the limit",
                            load->name, MOST_FRAMES, load->line_number);
        const struct profile_frame *frame = frame_for(load, word);
        if (!frame ||
            !make_room(&load->frames, &load->frame_capacity, depth + 1, sizeof *load->frames))
            return complain_of_memory_for(load->name);
        load->frames[depth] = frame->index;
    }
    load->stacks++;
    if (!samples ||
        !filter_takes_stack(&load->selection->filter, load->profile, load->frames, depth))
        return true;
    if (samples > most_samples - load->profile->samples)
        return complain("'%s' has over %" PRIu64 " samples by line %" PRIu64 ", which is the limit",
                        load->name, most_samples, load->line_number);
    struct profile_stack *stack =
        profile_stack(load->profile, (struct stack_start){0}, load->frames, depth);
    if (stack)
        profile_count(load->profile, stack, load->thread, JFR_RUNNING, samples);
    return stack || complain_of_memory_for(load->name);
}

static char *before(const char *start, char *end, const char *characters)
{
    while (end > start && strchr(characters, end[-1]))
        end--;
    return end;
}

static bool complain_of_line(const struct text_load *load, const char *problem)
{
    if (load->stacks)
        return complain("'%s' has %s in line %" PRIu64, load->name, problem, load->line_number);
    return complain("'%s' is neither a JFR recording nor collapsed stacks: line %" PRIu64 " has %s",
                    load->name, load->line_number, problem);
}

static bool tell_of_cut(const struct text_load *load)
{
    load->profile->is_partial = true;
    complain("'%s' is cut short, in line %" PRIu64 "; the report has what is whole", load->name,
             load->line_number);
    return true;
}

static bool can_select(const struct selection *selection, const char *name)
{
    const char *lacking =
        selection->thread                  ? "threads: leave out --thread"
        : *selection->filter.labels        ? "labels: leave out --label"
        : filters_time(&selection->filter) ? "times: leave out --from and --to"
        : selection->events & ~(1U << JFR_CPU)
            ? "events, and count as cpu: for any other, make each file .collapsed and leave out -e"
            : NULL;
    return !lacking || complain("'%s' holds collapsed stacks, which have no %s", name, lacking);
}

static bool take_line(struct text_load *load, size_t length)
{
    char *line = load->line;
    bool has_end = line[length - 1] == '\n';
    char *end = before(line, line + length, " \t\r\n");
    *end = '\0';
    line += strncmp(line, "\xef\xbb\xbf", 3) == 0 ? 3 : 0; /* in any line of joined files */
    line += strspn(line, " \t");
    if (!*line || *line == '#')
        return true;
    char *count = before(line, end, "0123456789");
    char *gap = before(line, count, " \t");
    if (count == end || gap == count)
        return !has_end && load->stacks
                   ? tell_of_cut(load)
                   : complain_of_line(load, "no whole number of samples at its end");
    *gap = '\0';
    return (load->stacks || can_select(load->selection, load->name)) &&
           count_stack(load, line, strtoull(count, NULL, 10));
}

/* getline() would take any length. Leaves `length` at 0 at the end of the file. */
static bool read_line(struct text_load *load, FILE *in, size_t *length)
{
    load->line_number++;
    *length = 0;
    for (int byte = 0; byte != '\n' && (byte = getc_unlocked(in)) != EOF;) {
        if (byte == '\0')
            return complain_of_line(load, "a zero byte, as binary files and UTF-16 text do");
        if (*length == LONGEST_LINE)
            return complain_of_line(load, "more than the limit of 64 MB");
        if (!make_room(&load->line, &load->line_capacity, *length + 2, 1))
            return complain_of_memory_for(load->name);
        load->line[(*length)++] = (char)byte;
    }
    return true;
}

static bool take_lines(struct text_load *load, FILE *in)
{
    for (size_t length = 1; length > 0 && !ferror(in);)
        if (!read_line(load, in, &length) ||
            (length > 0 && !ferror(in) && !take_line(load, length)))
            return false;
    if (!load->stacks)
        return complain("'%s' %s", load->name, ferror(in) ? "has no whole line" : "is empty");
    if (!load->profile->samples && filters_frames(&load->selection->filter))
        return complain_of_frames(&load->selection->filter, load->name);
    return !ferror(in) || tell_of_cut(load);
}

struct profile *collapsed_load(FILE *in, const char *name, const struct selection *selection)
{
    struct text_load load = {
        .name = name, .selection = selection, .profile = profile_new(), .words = name_set_create()};
    load.thread = load.profile && load.words ? profile_thread(load.profile, "[all]", "") : NULL;
    bool ok = load.thread ? take_lines(&load, in) : complain_of_memory_for(name);
    if (load.words)
        htab_delete(load.words);
    free(load.line);
    free(load.frames);
    if (ok)
        return load.profile;
    profile_free(load.profile);
    return NULL;
}
