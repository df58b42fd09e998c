/* The report for people: what was measured, how far it can be trusted, and the hottest methods,
 * for each profile of a chain. A function that returns false ran out of memory. Write errors are
 * left in the stream. */
#ifndef SUREFOOT_REPORT_TEXT_H
#define SUREFOOT_REPORT_TEXT_H

#include <stdio.h>

#include "report/profile.h"

/* With every method and thread. */
bool text_write(const struct profile *profile, FILE *out);

/* With as many methods as fit on a screen, and none that only called others. */
bool text_write_summary(const struct profile *profile, FILE *out);

#endif
