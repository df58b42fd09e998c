/* What the command and the agent both do with files. */
#ifndef SUREFOOT_COMMON_FILES_H
#define SUREFOOT_COMMON_FILES_H

#include <stdbool.h>
#include <stdint.h>

/* Closes `*fd` unless it is -1, and makes it that. Keeps errno. */
void close_if_open(int *fd);

/* Appends the first `most` bytes of the file `from` to the file `to`, or none of them. False with
 * errno set. */
bool append_file(int from, uint64_t most, int to);

const char *temporary_folder(void);
bool is_file_at(int fd, const char *path);

/* The writer of a recording holds a lock on it. */
bool is_being_recorded_into(const char *path);

#endif
