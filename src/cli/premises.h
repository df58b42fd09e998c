/* A JVM's file system, as the envoy uses it. Whoever controls that can put links in it that lead
 * into ours, so nothing here follows a link out of it. Failures set errno. */
#ifndef SUREFOOT_CLI_PREMISES_H
#define SUREFOOT_CLI_PREMISES_H

#include <stdint.h>

#include "cli/process.h"

struct premises {
    struct process *jvm;
    int root, cwd, tmp; /* O_PATH descriptors of its folders */
    uint64_t start_ns;  /* of the visit, which takes PATIENCE_MS at most */
};

/* An O_PATH descriptor of the folder that the JVM knows as the absolute `path`, or -1. */
int premises_open_folder(const struct premises *premises, const char *path);

/* Connects to the socket `name` in /tmp, if it is the JVM that listens on it. Else -1. */
int premises_connect(const struct premises *premises, const char *name, int type);

int premises_time_left_ms(const struct premises *premises);

/* Sleeps between two looks for something, at first very briefly. False once `limit_ms` have passed
 * since the start, or if the JVM has ended. */
bool premises_wait(const struct premises *premises, int limit_ms);

#endif
