/* One self-contained page: the viewer of the folder viewer/, followed by the data that it shows.
 * Each function returns false if memory ran out. */
#ifndef SUREFOOT_REPORT_HTML_H
#define SUREFOOT_REPORT_HTML_H

#include <stdio.h>

#include "report/comparison.h"

/* Shows the whole chain. Details and runs are used if the profiles have them. */
bool html_write(const struct profile *profile, FILE *out);

/* Needs neither details nor runs. */
bool html_write_comparison(const struct comparison *comparison, FILE *out);

#endif
