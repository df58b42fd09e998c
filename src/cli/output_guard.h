/* Keeps root from writing through a path that a JVM's user controls. */
#ifndef SUREFOOT_CLI_OUTPUT_GUARD_H
#define SUREFOOT_CLI_OUTPUT_GUARD_H

#include "cli/process.h"
#include "report/output.h"

/* As output_prepare_for_recording(). But if we are root, and the JVM's user could change where the
 * output's path leads, this process uses files with that user's ids from now on. */
bool prepare_guarded_output(struct output *output, const struct options *options,
                            const struct process *jvm);

#endif
