/* The bulk of a page: its stacks and their samples, as a text of numbers. For each stack:
 *
 *   SHARED ADDED FRAME...   the outer frames in common with the stack before, and the other ones
 *   SELF                    the frame that has the self time, counted from 1 at the innermost, or 0
 *   (COUNT WHO SLICE)... 0  its cells: the samples of one thread and state in one slice of time
 *
 * WHO is the thread's index * PROFILE_STATE_COUNT + the state. A number has five bits a character,
 * lowest first: '?' + bits for its last character, and '_' + bits for the others. */
#ifndef SUREFOOT_REPORT_HTML_STACKS_H
#define SUREFOOT_REPORT_HTML_STACKS_H

#include <stdio.h>

#include "report/profile.h"

struct html_sizes {
    size_t stacks, nodes, cells; /* nodes is the sum of ADDED */
    size_t slices;               /* 0 for a profile with no runs */
    uint64_t slice_ns;
};

/* Returns false if memory ran out. */
bool html_write_stacks(const struct profile *profile, struct html_sizes *sizes, FILE *out);

#endif
