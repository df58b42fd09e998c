/* How `surefoot record` gets the profiles of the JVMs that its command starts. Each JVM leaves one
 * file, its part, in a folder of the command's, so no JVM can overwrite another's work.
 *
 * A part is made when its JVM starts, is locked while that JVM lives, and gets the suffix ".done"
 * once it is whole. It holds struct profile_facts and then collapsed stacks: only the agent and the
 * command of one build exchange it. A function that returns false has set errno. */
#ifndef SUREFOOT_REPORT_PART_H
#define SUREFOOT_REPORT_PART_H

#include <limits.h>
#include <stdio.h>
#include <sys/types.h>

#include "report/profile.h"

struct part {
    FILE *file;
    char path[PATH_MAX];
};

bool part_begin(struct part *part, const char *folder);
bool part_finish(struct part *part, const struct profile *profile);

bool part_is_finished(const char *path);

/* The JVM that has yet to finish the part, or 0 if it has ended. */
pid_t part_writer(const char *path);

/* Adds a finished part to `profile`. */
bool part_read(struct profile *profile, const char *path);

#endif
