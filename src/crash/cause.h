/* Says in words what ended the process. */
#ifndef SUREFOOT_CRASH_CAUSE_H
#define SUREFOOT_CRASH_CAUSE_H

#include "crash/failure.h"
#include "crash/page.h"

void print_cause(struct page *page, const struct failure *failure);

#endif
