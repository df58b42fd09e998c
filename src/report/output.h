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
    char draft[PATH_MAX]; /* holds the new profile while an old one is at `path`; else empty */
};

/* Checks that `name`, which may be NULL, can be written later. An existing file is not touched. */
bool output_prepare(struct output *output, const char *name);

/* Prints the summary and writes the profile, but leaves an existing file as it is. */
bool output_write(struct output *output, const struct profile *profile);

/* Follows a successful output_write(). The new profile replaces an existing file, unless `status`
 * says that the program failed: then both are kept. */
bool output_finish(struct output *output, int status);

#endif
