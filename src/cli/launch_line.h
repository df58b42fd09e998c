/* What a JVM's command line and environment tell of it. */
#ifndef SUREFOOT_CLI_LAUNCH_LINE_H
#define SUREFOOT_CLI_LAUNCH_LINE_H

#include "cli/process.h"

/* Its main class, module or jar file; else the name of its launcher, such as "javac". The text is
 * the process's own, so it is not safe to print. To free(); NULL if it cannot be read. */
char *main_name_of(const struct process *process);

/* A class answers to its name with or without the package, and a jar file to its name with or
 * without the folder and the extension. */
bool name_matches(const char *main_name, const char *wanted);

/* Whether the JVM was given `flag`, and not `opposite` after it. Files of options are not read. */
bool was_launched_with(const struct process *process, const char *flag, const char *opposite);

#endif
