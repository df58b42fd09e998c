/* Registers and stack slots as they will be, in terms of the registers and memory of now.
 *
 * Only what can carry a pc, an sp or an fp is followed: 64-bit moves, pushes, pops and additions of
 * constants. Correct code never passes those three through other arithmetic, so it does no harm
 * that most instructions are ignored. */
#ifndef SF_ARCH_SYMBOLIC_H
#define SF_ARCH_SYMBOLIC_H

#include "arch/rule.h"
#include "decode.h"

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

/* Applies an instruction that is no jump, call or return. */
void sf_symbolic_apply(sf_symbolic *state, const sf_instruction *instruction);

/* Leaves `value` alone and returns false if nothing was stored at `address`. */
bool sf_symbolic_find_store(const sf_symbolic *state, sf_place address, sf_place *value);

sf_place sf_symbolic_load(const sf_symbolic *state, sf_place address);
void sf_symbolic_push(sf_symbolic *state, sf_place value);
sf_place sf_symbolic_pop(sf_symbolic *state);

#endif
