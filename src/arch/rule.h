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

#include "arch/machine.h"

#include <stdbool.h>

enum { SF_NO_REGISTER = 255, SF_MAX_LOADS = 3 };

typedef union {
    struct {
        uint8_t reg;
        uint8_t loads;
        int8_t after[SF_MAX_LOADS - 1];
        int32_t offset;
    };
    uint64_t bits; /* the same as one word, which makes far less code */
} sf_place;

#define SF_PLACE_UNIT(member) (1UL << 8 * offsetof(sf_place, member))

typedef struct {
    sf_place pc, sp, fp;
} sf_rule;

/* A rule, and where the caller's value of each kept register is. */
typedef struct {
    sf_rule rule;
    sf_place kept[SF_KEPT_REGISTERS];
} sf_row;

static inline sf_place sf_place_of(unsigned reg)
{
    return (sf_place){.bits = reg < SF_REGISTERS ? reg : SF_NO_REGISTER};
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
    return a.bits == b.bits;
}

sf_place sf_place_plus(sf_place place, int64_t bytes);

/* The word in memory at `address`. */
static inline sf_place sf_place_load(sf_place address)
{
    if (!sf_place_is_known(address) || address.loads == SF_MAX_LOADS)
        return sf_place_unknown();
    return (sf_place){.bits = address.bits + SF_PLACE_UNIT(loads)};
}

#endif
