/* The report for people: what was measured, how far it can be trusted, and the hottest methods,
 * for each profile of a chain. A function that returns false ran out of memory. Write errors are
 * left in the stream. */
#ifndef SUREFOOT_REPORT_TEXT_H
#define SUREFOOT_REPORT_TEXT_H

#include <stdio.h>

#include "report/amount.h"
#include "report/ranking.h"

/* With every method and thread. */
bool text_write(const struct profile *profile, FILE *out);

/* With as many methods as fit on a screen, and none that only called others. */
bool text_write_summary(const struct profile *profile, FILE *out);

/* The figures of its tables, for other tables. A share is a percentage. */
double text_share(const struct profile *profile, uint64_t samples);
double text_seconds(const struct profile *profile, uint64_t samples);
struct amount_text text_amount(const struct profile *profile, uint64_t samples);

/* "1.2 GB allocated" */
struct amount_phrase {
    char text[64];
};
struct amount_phrase text_weighed_total(const struct profile *profile);
const char *text_commonest_state(const struct rank *rank);

extern const char *const text_state_names[PROFILE_STATE_COUNT];

#endif
