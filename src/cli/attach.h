/* `surefoot record` and `surefoot start`, for a JVM that is running. */
#ifndef SUREFOOT_CLI_ATTACH_H
#define SUREFOOT_CLI_ATTACH_H

#include <signal.h>

#include "common/options.h"

/* `target` is a pid or a name. They return the exit status. */
int record_running_jvm(const struct options *options, const char *target);
int start_recording(const struct options *options, const char *target);

#endif
