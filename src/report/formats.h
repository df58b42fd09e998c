/* The kinds of file that a profile can become. A name's extension picks one. */
#ifndef SUREFOOT_REPORT_FORMATS_H
#define SUREFOOT_REPORT_FORMATS_H

#include <stdio.h>

#include "report/profile.h"

struct format {
    const char *extension;
    bool (*write)(const struct profile *profile, FILE *out); /* NULL for a recording */
    bool needs_details, needs_runs;
};

/* NULL if the extension is unknown. */
const struct format *format_of(const char *name);

/* For a message: ".jfr, .html or .txt". */
struct extension_list {
    char text[96];
};
struct extension_list format_extensions(bool with_recording);

#endif
