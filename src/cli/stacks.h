/* `surefoot stacks`, and `surefoot start --crash`. Both load the agent if need be. */
#ifndef SUREFOOT_CLI_STACKS_H
#define SUREFOOT_CLI_STACKS_H

#include "common/options.h"

/* `target` is a pid or a name. They return the exit status. */
int show_stacks(const struct options *options, const char *target);
int start_crash_reports(const char *target);

#endif
