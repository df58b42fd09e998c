/* Reads collapsed stacks, as Surefoot, async-profiler and the FlameGraph scripts write them. */
#ifndef SUREFOOT_REPORT_COLLAPSED_INPUT_H
#define SUREFOOT_REPORT_COLLAPSED_INPUT_H

#include <stdio.h>

#include "report/selection.h"

/* As profile_load(). The one profile has no interval, times or runs. An error in the stream counts
 * as a cut. */
struct profile *collapsed_load(FILE *in, const char *name, const struct selection *selection);

#endif
