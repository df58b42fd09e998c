/* `surefoot record -- COMMAND`. */
#ifndef SUREFOOT_CLI_RECORD_H
#define SUREFOOT_CLI_RECORD_H

#include "common/message.h"
#include "common/options.h"

/* Runs `command`, which ends with NULL, and reports on its JVMs. Returns the exit status. */
int record(const struct options *options, char **command);

#endif
