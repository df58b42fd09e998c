/* One recording, from its start to its stop. A process has one at a time. */
#ifndef SUREFOOT_AGENT_SESSION_H
#define SUREFOOT_AGENT_SESSION_H

#include "common/options.h"

/* Does the slow part of the start in the background. Call it as early as possible. */
void session_prepare(const struct options *options);

/* Records into the empty file `fd`, or with -1 into the series that the options ask for. Of `jvm`,
 * only the strings count. All the arguments must last until the stop. If it returns false, it has
 * told the user why. */
bool session_start(const struct options *options, const struct jfr_settings *jvm, int fd);

/* Call it once after each start that succeeded, even if the recording has ended by itself. False if
 * a failure, of which the user has been told, cut the recording short. */
bool session_stop(void);

#endif
