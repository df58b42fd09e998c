/* Samples context switches. A signal at a switch would wake the thread that is about to wait, so a
 * thread of ours gets it, and walks the other where it rests. */
#ifndef SUREFOOT_AGENT_SWITCH_WATCHER_H
#define SUREFOOT_AGENT_SWITCH_WATCHER_H

#include "agent/recorder.h"
#include "common/options.h"

/* Does nothing unless the options ask for that event. False with errno set. */
bool switch_watcher_start(struct recorder *recorder, const struct options *options);
void switch_watcher_stop(void);

/* Between these two it looks at no thread. */
void switch_watcher_hold(void);
void switch_watcher_release(void);

#endif
