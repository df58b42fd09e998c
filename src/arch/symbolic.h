/* Registers and stack slots as they will be, in terms of the registers and memory of now.
 *
 * Only what can carry a pc, an sp or an fp is followed. Correct code never passes those three
 * through other arithmetic than the addition of constants, so it does no harm that a CPU's
 * effects.c ignores most instructions. */
#ifndef SF_ARCH_SYMBOLIC_H
#define SF_ARCH_SYMBOLIC_H

#include "arch/rule.h"

/* Enough for code that saves every register. Later stores are dropped: the early ones matter. */
enum { SF_MAX_STORES = 24 };

typedef struct {
    sf_place regs[SF_REGISTERS];
    struct {
        sf_place address, value;
    } stores[SF_MAX_STORES];
    unsigned store_count;
} sf_symbolic;

void sf_symbolic_start(sf_symbolic *state);

/* Leaves `value` alone and returns false if nothing was stored at `address`. */
bool sf_symbolic_find_store(const sf_symbolic *state, sf_place address, sf_place *value);

sf_place sf_symbolic_load(const sf_symbolic *state, sf_place address);
void sf_symbolic_store(sf_symbolic *state, sf_place address, sf_place value);

/* Frees the slot of a store that will not be read again. */
void sf_symbolic_drop(sf_symbolic *state, sf_place address);

#endif
