/* A comparison as a ranked table. */
#ifndef SUREFOOT_REPORT_COMPARISON_TEXT_H
#define SUREFOOT_REPORT_COMPARISON_TEXT_H

#include <stdio.h>

#include "report/comparison.h"

void comparison_write_text(const struct comparison *comparison, bool is_summary, FILE *out);

/* Reasons to doubt it. Each may have several lines. */
struct remarks {
    size_t count;
    char texts[3][160];
};
struct remarks comparison_remarks(const struct comparison *comparison);

#endif
