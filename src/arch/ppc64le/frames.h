/* HotSpot's frames and register conventions on ppc64le. VMStructs exports almost none of this; the
 * self-check at start-up and the tests under an emulator hold it to the truth. */
#ifndef SF_ARCH_FRAMES_H
#define SF_ARCH_FRAMES_H

#include "arch/rule.h"

/* Bytes from the caller's sp, for any frame of full size. */
enum { SF_RETURN_PC_SLOT = 2 * SF_WORD, SF_SAVED_FP_SLOT = 0 };

/* What every frame sets aside for its callee, from its sp up. */
enum { SF_LINKAGE_BYTES = 4 * SF_WORD };

/* At the first instruction of any function. */
static inline sf_rule sf_entry_rule(void)
{
    return (sf_rule){sf_place_of(SF_LR), sf_place_of(SF_SP), sf_place_of(SF_FP)};
}

/* Bytes from fp, in an interpreter frame. Its slots are filled before sp moves below them. */
enum {
    SF_INTERPRETER_RETURN_PC = SF_RETURN_PC_SLOT,
    SF_INTERPRETER_CALLER_FP = 0,
    SF_INTERPRETER_CALLER_SP = -4 * SF_WORD,
    SF_INTERPRETER_LOCALS = -11 * SF_WORD,
};

/* JDK 9 added a slot for the class mirror. */
static inline int sf_interpreter_method_slot(int jdk)
{
    return (jdk < 9 ? -12 : -13) * SF_WORD;
}

static inline int sf_interpreter_bcp_slot(int jdk)
{
    (void)jdk;
    return -8 * SF_WORD;
}

/* On entry to the interpreter. */
static inline unsigned sf_caller_sp_register(int jdk)
{
    (void)jdk;
    return 21;
}

/* Bytes from fp to the JavaCallWrapper pointer, in the frame of the stub that calls Java from C.
 * JDK 25 moved the saved registers below it. */
static inline int sf_call_wrapper_slot(int jdk)
{
    return (jdk < 25 ? -40 : -4) * SF_WORD;
}

/* A continuation's entry begins with what a frame sets aside for a call of C code. */
enum { SF_ENTRY_PARENT = 12 * SF_WORD, SF_ENTRY_SIZE = 20 * SF_WORD };

/* A call that can be patched to reach any address. */
enum { SF_DEOPT_HANDLER_BYTES = 28 };

enum { SF_SHORTEST_BRANCH = 4 };

enum {
    SF_RESULT_REGISTER = 3,
    SF_THREAD_REGISTER = 16,
    SF_BCP_REGISTER = 14,
    SF_THROWING_PC_REGISTER = 4, /* on entry to an exception handler */
    SF_METHOD_REGISTER = 19,     /* on entry to the interpreter */
};

/* Generational ZGC keeps a colour in a reference's low 16 bits. One of bits 12 to 15 is set. */
static inline unsigned sf_zgc_colour(uintptr_t reference)
{
    return (unsigned)__builtin_ctz((reference >> 12 & 0xf) | 0x10);
}

static inline uintptr_t sf_zgc_address(uintptr_t reference)
{
    return reference >> 16;
}

#endif
