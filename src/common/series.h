/* The series of files that stands for "app.jfr" in a recording that rotates. Each is named by its
 * start, the pid and its number: app-20270103T021205Z-4711-000001.jfr. */
#ifndef SUREFOOT_COMMON_SERIES_H
#define SUREFOOT_COMMON_SERIES_H

#include <limits.h>
#include <stdint.h>
#include <sys/types.h>

/* For a message: "app-*.jfr". */
struct series_pattern {
    char text[PATH_MAX + sizeof "-*.jfr"];
};
struct series_pattern series_pattern(const char *path);

/* Creates file `number` of the series for the absolute `path`, and returns its descriptor, or -1
 * with errno set. Unless `kept` is 0, it deletes the oldest files of the series, from earlier runs
 * too, so that `kept` remain. A file that is still being written is never deleted. */
int series_open(const char *path, pid_t pid, uint64_t number, uint64_t kept);

#endif
