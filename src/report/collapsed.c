/* The model's names hold no ';' and no line break, so nothing is quoted. They may hold spaces: the
 * count is what follows the last one. */
#include "report/collapsed.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool collapsed_write(const struct profile *profile, FILE *out)
{
    const struct profile_stack **stacks = profile_sorted_stacks(profile);
    if (!stacks)
        return false;
    for (const struct profile_stack **stack = stacks; *stack; stack++) {
        for (size_t i = 0; i < (*stack)->depth; i++) {
            fputs((*stack)->frames[i]->name, out);
            fputc(i + 1 < (*stack)->depth ? ';' : ' ', out);
        }
        fprintf(out, "%" PRIu64 "\n", (*stack)->samples);
    }
    free(stacks);
    return true;
}

/* Cuts the count off `line`. */
static bool take_samples(char *line, uint64_t *samples)
{
    char *space = strrchr(line, ' ');
    if (!space || space == line || !isdigit((unsigned char)space[1]))
        return false;
    char *end;
    *samples = strtoull(space + 1, &end, 10);
    *space = '\0';
    return *end == '\n';
}

static bool read_line(struct profile *profile, char *line)
{
    struct profile_stack stack = {.depth = 1};
    if (!take_samples(line, &stack.samples)) {
        errno = EBADMSG;
        return false;
    }
    for (const char *c = line; *c; c++)
        stack.depth += *c == ';';

    stack.frames = calloc(stack.depth, sizeof(const struct profile_frame *));
    bool ok = stack.frames != NULL;
    for (size_t i = 0; ok && i < stack.depth; i++) {
        stack.frames[i] = profile_frame(profile, strsep(&line, ";"));
        ok = stack.frames[i] != NULL;
    }
    ok = ok && profile_add(profile, &stack);
    free(stack.frames);
    return ok;
}

bool collapsed_read(struct profile *profile, FILE *in)
{
    char *line = NULL;
    size_t capacity = 0;
    bool ok = true;
    while (ok && getline(&line, &capacity, in) > 0)
        ok = read_line(profile, line);
    free(line);
    return ok && feof(in);
}
