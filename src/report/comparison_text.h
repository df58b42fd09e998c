/* A comparison as a ranked table. */
#ifndef SUREFOOT_REPORT_COMPARISON_TEXT_H
#define SUREFOOT_REPORT_COMPARISON_TEXT_H

#include <stdio.h>

#include "report/comparison.h"

void comparison_write_text(const struct comparison *comparison, bool is_summary, FILE *out);

#endif
