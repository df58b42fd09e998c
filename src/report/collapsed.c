/* The model's names hold no ';' and no line break, so nothing is quoted. They may hold spaces: the
 * count is what follows the last one. */
#include "report/collapsed.h"

#include <inttypes.h>
#include <stdlib.h>

bool collapsed_write(const struct profile *profile, FILE *out)
{
    const struct profile_stack **stacks = profile_sorted_stacks(profile);
    if (!stacks)
        return false;
    for (const struct profile_stack **stack = stacks; *stack; stack++) {
        for (size_t i = 0; i < (*stack)->depth; i++) {
            fputs_unlocked((*stack)->frames[i]->name, out);
            fputc_unlocked(i + 1 < (*stack)->depth ? ';' : ' ', out);
        }
        fprintf(out, "%" PRIu64 "\n", (*stack)->samples);
    }
    free(stacks);
    return true;
}
