/* For every command that has a file to write. */
#ifndef SUREFOOT_CLI_PIPES_H
#define SUREFOOT_CLI_PIPES_H

#include <signal.h>

/* The file must not be lost because nobody reads stderr any more. A child would inherit this. */
static inline void survive_closed_pipes(void)
{
    signal(SIGPIPE, SIG_IGN);
}

#endif
