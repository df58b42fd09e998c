/* The series of files that stands for "app.jfr" in a recording that rotates. Each is named by its
 * start, the pid and its number: app-20270103T021205Z-4711-000001.jfr. */
#ifndef SUREFOOT_AGENT_ROTATION_H
#define SUREFOOT_AGENT_ROTATION_H

#include <stdint.h>
#include <sys/types.h>

/* Creates file `number` of the series for the absolute `path`, and returns its descriptor, or -1
 * with errno set. Unless `kept` is 0, it deletes the oldest files of the series, from earlier runs
 * too, so that `kept` remain. A file that is still being written is never deleted. */
int rotation_open(const char *path, pid_t pid, uint64_t number, uint64_t kept);

#endif
