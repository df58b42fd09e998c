/* `surefoot report FILE`. */
#ifndef SUREFOOT_CLI_REPORT_H
#define SUREFOOT_CLI_REPORT_H

#include "common/options.h"

/* Prints the summary of the recording at `path`, or writes a file. Returns the exit status. */
int report_recording(const struct options *options, const char *path);

#endif
