/* Puts the agent where a JVM can load it. */
#ifndef SUREFOOT_CLI_AGENT_FILE_H
#define SUREFOOT_CLI_AGENT_FILE_H

#include "cli/premises.h"

struct agent_file {
    int original;
    char path[PATH_MAX]; /* at first the original's, and then the one to give to the JVM */
    int copy_folder;     /* -1 unless there is a copy */
};

/* Call it with our own ids. Both tell the user why if they return false. */
bool agent_file_open(struct agent_file *file);

/* Makes a copy unless the JVM can load the original. Call it with the JVM's ids. */
bool agent_file_place(struct agent_file *file, const struct premises *premises);

/* A library that is loaded needs its file no longer. */
void agent_file_remove_copy(struct agent_file *file);

#endif
