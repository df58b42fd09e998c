/* `surefoot status`, `dump` and `stop`, which act on a recording that something else has started.
 * They never load the agent. */
#ifndef SUREFOOT_CLI_REMOTE_H
#define SUREFOOT_CLI_REMOTE_H

#include "common/options.h"

/* `target` is a pid or a name. Of the options, only the file counts. They return the exit status.
 */
int show_status(const struct options *options, const char *target);
int dump_recording(const struct options *options, const char *target);
int stop_recording(const struct options *options, const char *target);

#endif
