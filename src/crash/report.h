/* The two things that the watch writes. */
#ifndef SUREFOOT_CRASH_REPORT_H
#define SUREFOOT_CRASH_REPORT_H

#include "crash/failure.h"

void report_crash(struct failure *failure);

/* For `surefoot stacks`. False with errno set. */
bool report_stacks(int fd);

#endif
