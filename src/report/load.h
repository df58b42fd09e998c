/* Turns a JFR recording into profiles. */
#ifndef SUREFOOT_REPORT_LOAD_H
#define SUREFOOT_REPORT_LOAD_H

#include <stdio.h>

#include "report/selection.h"

/* Returns a profile for each selected event, linked by `next` in the order of enum jfr_event. NULL
 * if that fails, after telling the user why; `name` is what to call the file then. It does not move
 * the position of `fd`, and never ends the process, which may be a JVM. */
struct profile *profile_load(int fd, const char *name, const struct selection *selection);

/* The same for a finished recording or for collapsed stacks, in a stream that can be rewound. An
 * error in the stream counts as a cut. */
struct profile *profile_load_stream(FILE *in, const char *name, const struct selection *selection);

#endif
