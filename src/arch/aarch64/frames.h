/* HotSpot's frames and register conventions on aarch64. VMStructs exports almost none of this; the
 * self-check at start-up and the tests under an emulator hold it to the truth. */
#ifndef SF_ARCH_FRAMES_H
#define SF_ARCH_FRAMES_H

#include "arch/rule.h"

/* Bytes from the caller's sp, for any frame of full size. */
enum { SF_RETURN_PC_SLOT = -1 * SF_WORD, SF_SAVED_FP_SLOT = -2 * SF_WORD };

/* What every frame sets aside for its callee, from its sp up. */
enum { SF_LINKAGE_BYTES = 0 };

/* At the first instruction of any function. */
static inline sf_rule sf_entry_rule(void)
{
    return (sf_rule){sf_place_of(SF_LR), sf_place_of(SF_SP), sf_place_of(SF_FP)};
}

/* Bytes from fp, in an interpreter frame. */
enum {
    SF_INTERPRETER_RETURN_PC = 1 * SF_WORD,
    SF_INTERPRETER_CALLER_FP = 0,
    SF_INTERPRETER_CALLER_SP = -1 * SF_WORD,
    SF_INTERPRETER_LOCALS = -8 * SF_WORD, /* since JDK 9 */
};

static inline int sf_interpreter_method_slot(int jdk)
{
    (void)jdk;
    return -3 * SF_WORD;
}

/* JDK 9 added a slot for the class mirror, and one to keep sp aligned. */
static inline int sf_interpreter_bcp_slot(int jdk)
{
    return (jdk < 9 ? -7 : -9) * SF_WORD;
}

/* On entry to the interpreter (JDK-8288971). */
static inline unsigned sf_caller_sp_register(int jdk)
{
    return jdk < 20 ? 13 : 19;
}

/* Bytes from fp to the JavaCallWrapper pointer, in the frame of the stub that calls Java from C. */
static inline int sf_call_wrapper_slot(int jdk)
{
    (void)jdk;
    return -8 * SF_WORD;
}

/* A continuation's entry: its first field, and the whole. */
enum { SF_ENTRY_PARENT = 1 * SF_WORD, SF_ENTRY_SIZE = 8 * SF_WORD };

/* adr lr, and a jump of up to three instructions. */
enum { SF_DEOPT_HANDLER_BYTES = 16 };

enum { SF_SHORTEST_BRANCH = 4 };

enum {
    SF_RESULT_REGISTER = 0,
    SF_THREAD_REGISTER = 28,
    SF_BCP_REGISTER = 22,
    SF_THROWING_PC_REGISTER = 3, /* on entry to an exception handler */
    SF_METHOD_REGISTER = 12,     /* on entry to the interpreter */
};

/* Generational ZGC keeps a colour in a reference's low 16 bits. One of bits 12 to 15 is clear. */
static inline unsigned sf_zgc_colour(uintptr_t reference)
{
    return (unsigned)__builtin_ctz((~reference >> 12 & 0xf) | 0x10);
}

static inline uintptr_t sf_zgc_address(uintptr_t reference)
{
    return reference >> 16;
}

#endif
