/* Writes profiles in pprof's format: a gzipped protocol buffer. */
#ifndef SUREFOOT_REPORT_PPROF_H
#define SUREFOOT_REPORT_PPROF_H

#include <stdio.h>

#include "report/profile.h"

/* Writes the whole chain to the descriptor of `out`, which has nothing buffered. False with errno
 * set. */
bool pprof_write(const struct profile *chain, FILE *out);

#endif
