/* The model's names hold no ';' and no line break, so nothing is quoted. They may hold spaces: the
 * count is what follows the last one. A line is made from the one before, most of which it shares.
 */
#include "report/collapsed.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/room.h"
#include "report/order.h"

struct line {
    char *text;
    size_t *ends; /* the length of the first i frames, each with its ';' */
    size_t text_capacity, end_capacity;
};

static bool change_line(struct line *line, const struct profile_frame **frames, size_t depth,
                        size_t shared)
{
    if (!make_room(&line->ends, &line->end_capacity, depth + 1, sizeof *line->ends))
        return false;
    line->ends[0] = 0;
    for (size_t i = shared; i < depth; i++) {
        const struct profile_frame *frame = frames[i];
        size_t length = strlen(frame->name);
        if (!make_room(&line->text, &line->text_capacity,
                       line->ends[i] + length + sizeof ":4294967295;", 1))
            return false;
        char *end = mempcpy(line->text + line->ends[i], frame->name, length);
        if (frame->details.line)
            end += sprintf(end, ":%" PRIu32, frame->details.line);
        *end++ = ';';
        line->ends[i + 1] = (size_t)(end - line->text);
    }
    return true;
}

static bool write_lines(const struct profile *profile, const struct ordered_stack *each,
                        struct line *line, FILE *out)
{
    for (const struct ordered_stack *order = each; each->stack;) {
        order_fetch_ahead(profile, order, (size_t)(each - order));
        size_t depth = each->stack->depth;
        if (!change_line(line, profile_frames_of(profile, each->stack, each->shared), depth,
                         each->shared))
            return false;
        uint64_t samples = 0;
        do /* those that differ only in what is not shown, such as a frame's tier */
            samples += each++->stack->samples;
        while (each->stack && each->shared == each->stack->depth);
        fwrite_unlocked(line->text, 1, line->ends[depth] - 1, out);
        fprintf(out, " %" PRIu64 "\n", samples);
    }
    return true;
}

bool collapsed_write(const struct profile *profile, FILE *out)
{
    struct line line = {0};
    struct ordered_stack *stacks = order_by_name(profile, SAME_LINE);
    bool ok = stacks && write_lines(profile, stacks, &line, out);
    free(line.text);
    free(line.ends);
    free(stacks);
    return ok;
}
