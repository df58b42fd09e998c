/* A recording that the agent's own options ask for, whose output the agent writes itself. Every
 * function that returns false has told the user why. */
#ifndef SUREFOOT_AGENT_OWN_RECORDING_H
#define SUREFOOT_AGENT_OWN_RECORDING_H

#include "agent/session.h"

enum own_plan { OWN_RECORDING, OWN_CRASH_REPORTS, OWN_NOTHING, OWN_MISTAKE };

/* Checks all that can be checked before the JVM runs. */
enum own_plan own_recording_prepare(const char *option_text);

const struct options *own_recording_options(void);

/* Fills in the options and the files of a request. */
bool own_recording_open(struct session_request *request);

/* For one that was opened and did not start. */
void own_recording_discard(void);

/* Follows session_stop(). If the JVM is ending, its status decides whether an older output is
 * replaced, so that is left to the exit. */
bool own_recording_finish(bool is_whole, bool is_jvm_ending);

/* Writes the first `length` bytes of any recording to `file`, in its format. Returns 0 or an exit
 * status. */
int own_recording_copy(int from, uint64_t length, const char *file);

#endif
