/* Says whose a stack is. All of it is signal-safe. */
#ifndef SUREFOOT_AGENT_IDENTITY_H
#define SUREFOOT_AGENT_IDENTITY_H

#include "agent/recorder.h"

/* Fills in the tag of the virtual thread that `carrier` runs. False if there is none, or the
 * collector is moving it. */
bool tag_mounted_thread(surefoot_thread carrier, struct thread_tag *tag);

/* Notes in the workspace whose stack it is, and its labels. False if a pause of the collector hides
 * any of that. A stack without its carrier's frames belongs to no carrier. */
bool identify(const struct recorder *recorder, struct workspace *workspace,
              const struct thread_tag *own, surefoot_thread thread, bool is_virtual);

/* 0 if the arena is full. */
entry_id intern_thread(struct generation *generation, struct thread_tag *tag, const char *labels);

#endif
