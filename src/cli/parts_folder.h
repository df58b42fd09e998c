/* The private folder in which the JVMs of one recording leave their parts; see common/part.h.
 * Every function that returns false has told the user why. */
#ifndef SUREFOOT_CLI_PARTS_FOLDER_H
#define SUREFOOT_CLI_PARTS_FOLDER_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

struct parts_folder {
    char path[PATH_MAX]; /* absolute, because the command may change its directory */
};

bool parts_folder_create(struct parts_folder *folder);

/* Sends `signal`, unless it is 0, to each JVM that is still running and is no daemon, which has
 * left our session. Returns how many there are. */
size_t parts_folder_signal_jvms(const struct parts_folder *folder, int signal);

struct harvest {
    size_t jvms; /* that loaded the agent */
    bool is_cut_short;
};

/* Appends the part of each JVM that has ended to the file `fd`, unless that is -1, and tells the
 * user of those that are not whole. */
bool parts_folder_collect(const struct parts_folder *folder, int fd, struct harvest *harvest);

void parts_folder_remove(const struct parts_folder *folder);

#endif
