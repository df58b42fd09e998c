/* A stretch of addresses. */
#ifndef SF_SAFE_RANGE_H
#define SF_SAFE_RANGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uintptr_t begin, size;
} sf_range;

static inline bool sf_range_has(sf_range range, uintptr_t address)
{
    return address - range.begin < range.size;
}

static inline bool sf_range_has_all(sf_range range, uintptr_t address, size_t size)
{
    return sf_range_has(range, address) & (size <= range.size - (address - range.begin));
}

#endif
