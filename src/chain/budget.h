/* Bounds the work on memory that may be corrupt. A unit is about one read of nearby memory. */
#ifndef CHAIN_BUDGET_H
#define CHAIN_BUDGET_H

#include "safe/reader.h"

enum { BUDGET_UNITS = 2000000, BUDGET_SCATTERED_READS = 16 };

typedef struct {
    sf_reader *reader;
    int64_t left;
} budget;

static inline bool budget_spend(budget *work, int64_t units)
{
    work->left -= units;
    return work->left > 0;
}

#endif
