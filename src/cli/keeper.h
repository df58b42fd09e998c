/* The keeper is the process that starts a recording in a running JVM, gives the agent its files,
 * and writes the output when the recording ends. So the JVM needs no access to the output, and
 * never spends its memory on a report. It outlives the command, which may be killed or may have
 * only started the recording.
 *
 * The command sends it STATUS to have the progress shown and STOP for an end, and gets DONE.
 *
 * Of a watched series, the keeper holds only the current file. Each DUMP from the command is
 * answered by a RECORDING with the next file to be finished, and its number. The last file comes
 * unasked. The others are dropped, so a command that is held up costs the JVM nothing. */
#ifndef SUREFOOT_CLI_KEEPER_H
#define SUREFOOT_CLI_KEEPER_H

#include "cli/process.h"
#include "common/options.h"

struct keeper_link {
    pid_t pid;
    int socket;
};

/* Its DONE comes when the output is written, or, if `is_detached`, when the recording has started.
 * Requests to end must be blocked. If it returns false, it has told the user why. */
bool start_keeper(struct keeper_link *link, struct process *jvm, const struct options *options,
                  bool is_detached);

#endif
