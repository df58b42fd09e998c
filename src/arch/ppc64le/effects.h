/* What ppc64le's instructions do to the symbols. Only 64-bit moves, loads, stores and additions of
 * constants are followed. The symbol of fp stands for the word at sp, wherever sp goes. */
#ifndef SF_ARCH_EFFECTS_H
#define SF_ARCH_EFFECTS_H

#include "arch/symbolic.h"
#include "decode.h"

/* Applies the instruction at `pc`, which is no jump, call or return. */
void sf_symbolic_apply(sf_symbolic *state, sf_reader *reader, uintptr_t pc, sf_instruction in);

#endif
