/* Whether a recording had what was asked for. If not, each has told the user what it has instead.
 * `name` is what to call the file. */
#ifndef SUREFOOT_REPORT_LOAD_CHECKS_H
#define SUREFOOT_REPORT_LOAD_CHECKS_H

#include "report/samples.h"

/* `wanted` has a bit for each event that was named. */
bool has_wanted_events(const struct tally *tally, const char *name, unsigned wanted);

/* `length_ns` is the recording's, and counts only under a filter of time. */
bool has_selected_samples(const struct tally *tally, const char *name, uint64_t length_ns,
                          struct profile *chain);

#endif
