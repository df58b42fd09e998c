/* Runs the user's command in the foreground, and outlives it. */
#ifndef SUREFOOT_CLI_CHILD_H
#define SUREFOOT_CLI_CHILD_H

#include <signal.h>
#include <stdbool.h>

/* The signals by which a user asks for an orderly end. */
sigset_t requests_to_end(void);

struct child {
    int status;           /* as a shell gives it: 128 + N after signal N */
    bool was_interrupted; /* the user asked for an end */
    int passed_on_signal; /* the last such request that had reached only us, or 0 */
};

/* Returns when `command` has ended. From then on, requests to end no longer kill this process, so
 * that it can write the profile. False, with a message, if the command could not be started. */
bool child_run(struct child *child, char **command);

/* Forks, with two connected sockets for packets. -1 after telling the user why not. */
pid_t fork_with_sockets(int ends[2]);

/* Sleeps. False if the user asked for an end meanwhile. */
bool child_pause(int milliseconds);

#endif
