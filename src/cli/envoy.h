/* Gets a connection to the agent in a running JVM. */
#ifndef SUREFOOT_CLI_ENVOY_H
#define SUREFOOT_CLI_ENVOY_H

#include "cli/process.h"

/* Returns an exit status; unless that is 0, it has told the user why. If the JVM lacks the agent
 * and `may_load` is false, that is 0 and the connection is -1. */
int reach_agent(struct process *jvm, bool may_load, int *connection);

/* For a packet that did not come, with errno as packet_receive() left it. Returns the exit status.
 */
int complain_of_lost_packet(struct process *jvm);

#endif
