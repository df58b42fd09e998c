/* Unwind rules. A rule gives the caller's pc, sp and fp as places, and a place is a register and a
 * short chain of additions and loads:
 *
 *   loads = 0   reg + offset
 *   loads = 1   [reg + offset] + 8 * after[0]
 *   loads = 2   [[reg + offset] + 8 * after[0]] + 8 * after[1]
 *   loads = 3   [[[reg + offset] + 8 * after[0]] + 8 * after[1]]
 *
 * Rules hold no addresses, so one rule serves every visit to its pc. Whatever does not fit this
 * form is the unknown place, and stays unknown under every operation. */
#ifndef SF_ARCH_RULE_H
#define SF_ARCH_RULE_H

#include "machine.h"

#include <stdbool.h>
#include <string.h>

enum { SF_NO_REGISTER = 255, SF_MAX_LOADS = 3 };

typedef struct {
    int32_t offset;
    int8_t after[SF_MAX_LOADS - 1];
    uint8_t reg;
    uint8_t loads;
} sf_place;

typedef struct {
    sf_place pc, sp, fp;
} sf_rule;

/* A rule, and where the caller's value of SF_KEPT_REGISTER is. */
typedef struct {
    sf_rule rule;
    sf_place kept;
} sf_row;

static inline sf_place sf_place_of(unsigned reg)
{
    return (sf_place){.reg = reg < SF_REGISTERS ? (uint8_t)reg : SF_NO_REGISTER};
}

static inline sf_place sf_place_unknown(void)
{
    return sf_place_of(SF_NO_REGISTER);
}

static inline bool sf_place_is_known(sf_place place)
{
    return place.reg != SF_NO_REGISTER;
}

static inline bool sf_place_equal(sf_place a, sf_place b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

static inline sf_place sf_place_plus(sf_place place, int64_t bytes)
{
    if (bytes == 0 || !sf_place_is_known(place))
        return place;
    bool overflow = true;
    if (place.loads == 0) {
        overflow = __builtin_add_overflow(place.offset, bytes, &place.offset);
    } else if (place.loads < SF_MAX_LOADS && bytes % SF_WORD == 0) {
        int8_t *words = &place.after[place.loads - 1];
        overflow = __builtin_add_overflow(*words, bytes / SF_WORD, words);
    }
    return overflow ? sf_place_unknown() : place;
}

/* The word in memory at `address`. */
static inline sf_place sf_place_load(sf_place address)
{
    if (!sf_place_is_known(address) || address.loads == SF_MAX_LOADS)
        return sf_place_unknown();
    address.loads++;
    return address;
}

#endif
