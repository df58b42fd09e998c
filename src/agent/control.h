/* Decides when recordings start and stop: on the agent's own options, on commands (see
 * common/packet.h), on calls from Java, and when the JVM ends. Any thread may call these. */
#ifndef SUREFOOT_AGENT_CONTROL_H
#define SUREFOOT_AGENT_CONTROL_H

#include <stdbool.h>

/* Call it once, before the others. False with errno set. */
bool control_begin(void);

/* Queues a copy of a command's connection, and does not wait. */
void control_take_caller(int connection);

/* Starts what own_recording_prepare() has prepared. If it returns false, it has told the user why.
 */
bool control_start_prepared(void);

/* The next three return 0, or an exit status after telling the user why. This one takes both steps
 * at once, in a JVM that may be recording already. */
int control_start_own(const char *option_text);

/* These act on any recording, whoever started it. A stop does nothing if there is none. */
int control_dump(const char *file);
int control_stop(void);

bool control_is_recording(void);

/* For VMDeath. Ends any recording, and starts no more. */
void control_shut_down(void);

/* The same, unless another call keeps it waiting: that one may never return. */
void control_shut_down_soon(void);

#endif
