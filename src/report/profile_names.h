/* What profile.c needs of profile_names.c. */
#ifndef SUREFOOT_REPORT_PROFILE_NAMES_H
#define SUREFOOT_REPORT_PROFILE_NAMES_H

#include "report/profile.h"

/* False if memory ran out. The names must be freed in any case. */
bool profile_begin_names(struct profile *profile);
void profile_free_names(struct profile *profile);

#endif
