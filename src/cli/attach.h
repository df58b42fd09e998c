/* `surefoot record` and `surefoot start`, for a JVM that is running. */
#ifndef SUREFOOT_CLI_ATTACH_H
#define SUREFOOT_CLI_ATTACH_H

#include <signal.h>

#include "cli/process.h"
#include "common/options.h"

/* `target` is a pid or a name. They return the exit status. */
int record_running_jvm(const struct options *options, const char *target);
int start_recording(const struct options *options, const char *target);

/* Call it first, or one of our sockets would pass for a standard stream. */
void fill_standard_streams(void);

/* Those that the caller has not had us ignore. */
sigset_t heeded_requests_to_end(void);

struct keeper_link {
    pid_t pid;
    int socket;
};

/* Those requests must be blocked. If it returns false, it has told the user why. */
bool start_keeper(struct keeper_link *keeper, struct process *jvm, const struct options *options,
                  bool is_detached);

#endif
