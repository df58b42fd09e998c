/* Makes a command's JVMs load the agent. */
#ifndef SUREFOOT_CLI_INJECT_H
#define SUREFOOT_CLI_INJECT_H

#include <limits.h>

#include "common/options.h"

struct injection {
    char **command; /* to run in place of the one given */
    char *flag;     /* -agentpath:... */
};

/* If it returns false, it has told the user why. */
bool find_agent(char agent[PATH_MAX]);

/* Such a command is one JVM, and no other gets the agent. */
bool is_java_itself(char **command);

/* May change this process's environment. If it returns false, it has told the user why. Call
 * injection_free() in either case. */
bool inject_agent(struct injection *injection, char **command, const struct options *options);

void injection_free(struct injection *injection);

#endif
