/* What x86-64's instructions do to the symbols. Only 64-bit moves, pushes, pops and additions of
 * constants are followed. */
#ifndef SF_ARCH_EFFECTS_H
#define SF_ARCH_EFFECTS_H

#include "arch/symbolic.h"
#include "decode.h"

/* Applies an instruction that is no jump, call or return. */
void sf_symbolic_apply(sf_symbolic *state, const sf_instruction *instruction);

void sf_symbolic_push(sf_symbolic *state, sf_place value);
sf_place sf_symbolic_pop(sf_symbolic *state);

#endif
