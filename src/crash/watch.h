/* The one thread that still works when the JVM has crashed or hangs. It writes crash reports, and
 * it is the first to meet each command, so that `surefoot stacks` never waits behind another. It
 * runs none of the JVM's code, and calls no malloc. */
#ifndef SUREFOOT_CRASH_WATCH_H
#define SUREFOOT_CRASH_WATCH_H

#include <stdbool.h>

/* Call it once, after control_begin(). False with errno set. */
bool watch_begin(void);

#endif
