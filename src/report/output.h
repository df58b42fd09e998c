/* Where a finished profile goes: a summary on stderr, and a file in the format that its extension
 * names. Every function that returns false has told the user why. */
#ifndef SUREFOOT_REPORT_OUTPUT_H
#define SUREFOOT_REPORT_OUTPUT_H

#include <limits.h>

#include "report/profile.h"

struct output {
    const char *name;            /* as the user gave it; NULL if no file is wanted */
    char path[PATH_MAX];         /* absolute and with links resolved, so chdir() cannot move it */
    const struct format *format; /* private */
};

/* Checks that `name`, which may be NULL, can be written later. An existing file is not touched. */
bool output_prepare(struct output *output, const char *name);

/* An existing file is replaced only by a whole new one. */
bool output_write(const struct output *output, const struct profile *profile);

#endif
