/* What a profile's samples amount to, in the numbers and words that its tables share. */
#ifndef SUREFOOT_REPORT_FIGURES_H
#define SUREFOOT_REPORT_FIGURES_H

#include "report/amount.h"
#include "report/ranking.h"

/* A percentage of all samples, incomplete ones too. */
double figure_share(const struct profile *profile, uint64_t samples);

double figure_seconds(const struct profile *profile, uint64_t samples);
struct amount_text figure_amount(const struct profile *profile, uint64_t samples);

/* "1.2 GB allocated" */
struct amount_phrase {
    char text[64];
};
struct amount_phrase figure_weighed_total(const struct profile *profile);
const char *figure_commonest_state(const struct rank *rank);

extern const char *const figure_state_names[PROFILE_STATE_COUNT];

#endif
