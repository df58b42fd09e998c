/* One frame of top: a heading, a table of methods or threads, and on a screen the keys. */
#ifndef SUREFOOT_CLI_TOP_VIEW_H
#define SUREFOOT_CLI_TOP_VIEW_H

#include <stdio.h>

#include "cli/top_terminal.h"
#include "report/profile.h"

struct view {
    int pid;
    enum jfr_event event;
    unsigned events; /* a bit for each that was asked for */
    bool shows_threads, sorts_by_total, is_paused;
    bool is_filtered;
    unsigned silent_seconds; /* since samples were due; 0 while they come */
    int first_row;           /* view_write() keeps it inside the table, */
    int page_rows;           /* and says how many rows it had room for */
};

/* The one that the key e leads to: the next of several, or else from one to cpu or wall and back.
 */
enum jfr_event view_next_event(const struct view *view);

/* `profile` is NULL until there are samples. Without `is_screen`, the frame is plain lines. A size
 * of 0 leaves the names whole. False if memory ran out. */
bool view_write(struct view *view, const struct profile *profile, struct terminal_size size,
                bool is_screen, FILE *out);

#endif
