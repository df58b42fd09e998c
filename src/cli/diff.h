/* `surefoot diff`: what changed between two recordings. Returns the exit status. */
#ifndef SUREFOOT_CLI_DIFF_H
#define SUREFOOT_CLI_DIFF_H

#include "common/options.h"

int diff_recordings(const struct options *options, const char *before, const char *after);

#endif
