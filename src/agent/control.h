/* Decides when recordings start and stop: on the agent's own options, on commands (see
 * common/packet.h), and when the JVM ends. Any thread may call these. */
#ifndef SUREFOOT_AGENT_CONTROL_H
#define SUREFOOT_AGENT_CONTROL_H

#include <stdbool.h>

/* Begins to take commands, unless it does so already. Returns 0, or the errno of a socket that it
 * cannot make. It then tries again every second. */
int control_listen(void);

/* Starts what own_recording_prepare() has prepared. If it returns false, it has told the user why.
 */
bool control_start_prepared(void);

/* Both steps at once, in a JVM that may be recording already. */
bool control_start_own(const char *option_text);

/* For VMDeath. Ends any recording, and starts no more. */
void control_shut_down(void);

#endif
