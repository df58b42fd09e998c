/* Has a running HotSpot JVM load the agent. */
#ifndef SUREFOOT_CLI_HOTSPOT_ATTACH_H
#define SUREFOOT_CLI_HOTSPOT_ATTACH_H

#include "cli/agent_file.h"

/* Call it with the JVM's ids. Returns an exit status; unless that is 0, it has told the user why.
 */
int hotspot_load_agent(const struct premises *premises, struct agent_file *agent);

/* Tells the user that a JVM has ended or does not answer. Returns the exit status. */
int complain_of_silence(struct process *jvm);

#endif
