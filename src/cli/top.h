/* `surefoot top`, a live view of a running JVM. */
#ifndef SUREFOOT_CLI_TOP_H
#define SUREFOOT_CLI_TOP_H

#include "common/options.h"

/* `target` is a pid or a name. Returns the exit status. */
int show_top(const struct options *options, const char *target);

#endif
