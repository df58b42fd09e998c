/* The newest few files of a watched series. Nothing older is kept, so the cost of a refresh does
 * not grow. */
#ifndef SUREFOOT_CLI_TOP_WINDOW_H
#define SUREFOOT_CLI_TOP_WINDOW_H

#include "report/load.h"

enum { WINDOW_FILES = 5 };

struct top_window {
    int files[WINDOW_FILES]; /* oldest first */
    size_t count;
    uint64_t newest; /* its number in the series */
};

/* Takes over `fd`. If a file is missing before this one, the window begins anew. */
void window_add(struct top_window *window, int fd, uint64_t number);

/* Returns a profile for each event, or NULL after telling the user why not. */
struct profile *window_load(const struct top_window *window, const struct sample_filter *filter);

#endif
