/* Makes wrong contexts, stacks and frames. Most are nearly right, as those get furthest.
 * Every function is signal-safe, and `random` is a state for random_next(). */
#ifndef DAMAGE_H
#define DAMAGE_H

#include <stddef.h>
#include <stdint.h>
#include <surefoot/surefoot.h>
#include <ucontext.h>

enum { MAX_DAMAGED_WORDS = 4 };

typedef struct {
    size_t count;
    volatile uintptr_t *at[MAX_DAMAGED_WORDS];
    uintptr_t was[MAX_DAMAGED_WORDS];
} StackDamage;

/* Keeps parts of a true context of the calling thread, as material for later damage. They outlive
 * the code, the methods and the thread that they point to. */
void damage_remember(const ucontext_t *real, uint64_t *random);

/* Gives `context` the registers of one that was remembered, from any thread. */
void damage_borrow_registers(ucontext_t *context, uint64_t *random);

void damage_registers(ucontext_t *context, uint64_t *random);
void damage_frame(surefoot_frame *frame, uint64_t *random);

/* Changes words from `sp` up to `end`, until damage_undo(). */
StackDamage damage_stack(uintptr_t sp, uintptr_t end, uint64_t *random);
void damage_undo(StackDamage *damage);

#endif
