/* Runs the user's command in the foreground, and outlives it. */
#ifndef SUREFOOT_CLI_CHILD_H
#define SUREFOOT_CLI_CHILD_H

#include <stdbool.h>

struct child {
    int status;           /* as a shell gives it: 128 + N after signal N */
    bool was_interrupted; /* the user asked for an end */
    int passed_on_signal; /* the last such request that had reached only us, or 0 */
};

/* Returns when `command` has ended. From then on, requests to end no longer kill this process, so
 * that it can write the profile. False, with a message, if the command could not be started. */
bool child_run(struct child *child, char **command);

/* Sleeps. False if the user asked for an end meanwhile. */
bool child_pause(int milliseconds);

#endif
