/* How `surefoot record` gets the recordings of the JVMs that its command starts. Each JVM leaves
 * one file, its part, in a folder of the command's, so no JVM can overwrite another's work.
 *
 * A part is made when its JVM starts, is locked while that JVM lives, and gets a suffix when the
 * recording ends. The command can offer a file of its own choice to the first JVM, whose part is
 * then a link to that. A function that returns false has set errno. */
#ifndef SUREFOOT_COMMON_PART_H
#define SUREFOOT_COMMON_PART_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct part {
    int fd;
    char path[PATH_MAX];
};

bool part_offer(const char *folder, const char *file);
void part_withdraw_offer(const char *folder);

bool part_begin(struct part *part, const char *folder);

/* `is_whole` is false if the recording was cut short by a failure. */
void part_finish(struct part *part, bool is_whole);

enum part_state {
    PART_WHOLE,
    PART_CUT_SHORT,
    PART_ABANDONED, /* its JVM crashed, was killed or failed to start */
    PART_IN_USE,
};

enum part_state part_state_of(const char *path);

/* The JVM that has yet to finish the part, or 0 if it has ended. */
pid_t part_writer(const char *path);

/* Appends the part to the file `fd`, unless it is a link to that. */
bool part_append(const char *path, int fd);

#endif
