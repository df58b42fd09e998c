/* The inline chain of an instruction that faulted, and how sure it is.
 *
 * A walk gives an instruction the chain of the next debug record. C1 makes no record for an Unsafe
 * access, so that record belongs to later code, and the access is sought in the bytecode. */
#ifndef CHAIN_CHAIN_H
#define CHAIN_CHAIN_H

#include <surefoot/surefoot.h>

enum chain_basis {
    CHAIN_NOT_COMPILED, /* the top frame is no compiled Java code, or a prologue: nothing to say */
    CHAIN_RECORDED,     /* a debug record covers the instruction */
    CHAIN_DEDUCED, /* no record covers it; it is the only Unsafe access that the bytecode allows */
    CHAIN_APPROXIMATE, /* the compiled method is certain; inlined methods and lines are not */
};

/* Call it once, before chain_settle. Not signal-safe. */
void chain_prepare(JavaVM *vm);

/* `stack` was walked with SUREFOOT_C_FRAMES from a fault at `pc`. Replaces the frames of its
 * innermost physical frame by the best chain, and sets `is_inlining_unknown` if that is
 * approximate. Takes no lock, allocates nothing, does a bounded amount of work, and needs 64 KB of
 * stack. */
enum chain_basis chain_settle(surefoot_stack *stack, uintptr_t pc);

#endif
