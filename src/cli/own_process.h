/* The signals and descriptors of the command's own processes. */
#ifndef SUREFOOT_CLI_OWN_PROCESS_H
#define SUREFOOT_CLI_OWN_PROCESS_H

#include <signal.h>
#include <sys/types.h>

/* The signals by which a user asks for an orderly end. */
sigset_t requests_to_end(void);

/* Those that the caller has not had us ignore. */
sigset_t heeded_requests_to_end(void);

/* For a command with a file to write, which must not be lost because nobody reads stderr any more.
 * A child would inherit this. */
void survive_closed_pipes(void);

/* Call it first, or one of our sockets would pass for a standard stream. */
void fill_standard_streams(void);

/* Forks, with two connected sockets for packets. -1 after telling the user why not. */
pid_t fork_with_sockets(int ends[2]);

#endif
