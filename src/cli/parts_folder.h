/* The private folder in which the JVMs of one recording leave their parts; see report/part.h.
 * Every function that returns false has told the user why. */
#ifndef SUREFOOT_CLI_PARTS_FOLDER_H
#define SUREFOOT_CLI_PARTS_FOLDER_H

#include <limits.h>

#include "report/profile.h"

struct parts_folder {
    char path[PATH_MAX]; /* absolute, because the command may change its directory */
};

bool parts_folder_create(struct parts_folder *folder);

/* Sends `signal`, unless it is 0, to each JVM that is still running. Returns how many there are. */
size_t parts_folder_signal_jvms(const struct parts_folder *folder, int signal);

/* Adds every finished part to `profile`, and tells the user of the others. */
bool parts_folder_collect(const struct parts_folder *folder, struct profile *profile,
                          size_t *jvms_started);

void parts_folder_remove(const struct parts_folder *folder);

#endif
