/* Where the files of a crash go: beside hs_err. */
#ifndef SUREFOOT_CRASH_REPORT_FILE_H
#define SUREFOOT_CRASH_REPORT_FILE_H

#include <limits.h>

/* Standard output or error if the JVM is told to report there, or else -1. */
int report_stream(void);

/* Makes surefoot_crash_PID.EXTENSION in the first folder that hs_err would try and that takes it.
 * If a file or link has that name, it adds a number. Returns the descriptor, or -1. */
int report_file_create(const char *extension, char path[PATH_MAX]);

#endif
