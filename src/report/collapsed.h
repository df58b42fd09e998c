/* The collapsed format: one line for each stack, "outermost;...;innermost SAMPLES". A function that
 * returns false has set errno. Write errors are left in the stream, for whoever closes it. */
#ifndef SUREFOOT_REPORT_COLLAPSED_H
#define SUREFOOT_REPORT_COLLAPSED_H

#include <stdio.h>

#include "report/profile.h"

bool collapsed_write(const struct profile *profile, FILE *out);

#endif
