/* Finds the unwind rule for any instruction of code that has no unwind table.
 *
 * The code itself knows how to find its caller, because it has to return there. So the instructions
 * ahead are followed, on symbols, to the first point where the frame's shape is certain: a return,
 * a jump to other code, or a pc that the JVM has described. Every path from one instruction agrees
 * on the frame, so any path will do. This one mechanism covers prologues, epilogues, stubs,
 * adapters and the interpreter. See tracer.h for what a CPU must add. */
#ifndef SF_ARCH_LOOKAHEAD_H
#define SF_ARCH_LOOKAHEAD_H

#include "arch/rule.h"
#include "safe/reader.h"

typedef enum {
    SF_CODE_STUB,
    SF_CODE_LIBRARY, /* only paths with no call count, because a C call may never return */
    SF_CODE_COMPILED,
    SF_CODE_INTERPRETER,
    SF_CODE_ADAPTERS,      /* between interpreted and compiled calls */
    SF_CODE_DEOPTIMIZATION /* its frame has full size at its first call, and is then torn up */
} sf_code_kind;

typedef struct sf_code {
    sf_range range;
    sf_code_kind kind;
    uint32_t frame_size; /* in bytes, with the return address, where the frame has full size */
    uint32_t caller_sp_register; /* the interpreter and adapters: see frames.h */
    uintptr_t cache; /* stubs: where the code cache begins, from which they may count addresses */
    /* Compiled code: the first address above `pc` at which code that runs straight into it has its
     * full frame, or 0. */
    uintptr_t (*next_full_frame)(const struct sf_code *code, sf_reader *reader, uintptr_t pc);
    const void *owner; /* for next_full_frame */
    /* Stubs: the code to follow a jump into, or an empty range to take the jump as a tail call. */
    sf_range (*code_at)(sf_reader *reader, uintptr_t target);
} sf_code;

typedef enum {
    SF_AHEAD_NOTHING,
    SF_AHEAD_CALLER,            /* the rule gives the caller */
    SF_AHEAD_METHOD_ENTRY,      /* likewise, and the interpreter is about to build a frame */
    SF_AHEAD_INTERPRETER_FRAME, /* rule.fp gives the interpreter frame that the code works on */
} sf_ahead;

sf_ahead sf_look_ahead(sf_reader *reader, const sf_code *code, uintptr_t pc, sf_row *row);

/* For C code that finds its caller by fp, where only sp is known: how far above sp fp is at a call,
 * by the instructions from the function's start to there. -1 if that varies or cannot be told. */
int64_t sf_look_behind(sf_reader *reader, uintptr_t function, uintptr_t return_pc);

/* True if the bytes before `pc` can be a call instruction. */
bool sf_follows_call(sf_reader *reader, uintptr_t pc);

/* For CPUs with a link register: the target of the call before `pc`, if it names one, or else 0. */
uintptr_t sf_direct_callee(sf_reader *reader, uintptr_t pc);

#endif
