#include "arch/signal_frame.h"

/* A frame for the handler's caller lies below the context. The kernel's code pops it before its
 * system call, and qemu's does not. But a context points to its own registers. */
SF_RARE uintptr_t sf_signal_context(sf_reader *reader, uintptr_t sp)
{
    enum { CALLERS_FRAME = 128 };
    uintptr_t context = sp + CALLERS_FRAME;
    uintptr_t registers = sf_read_word(reader, context + offsetof(ucontext_t, uc_mcontext.regs));
    return registers == context + SF_CONTEXT_SLOT(0) ? context : sp;
}

/* It follows two pointers, to itself and to the context. Before them comes a second context, if the
 * kernel was built for transactional memory. */
SF_RARE uintptr_t sf_signal_info(sf_reader *reader, uintptr_t context)
{
    enum { FARTHEST = 4096 };
    for (uintptr_t at = context + SF_CONTEXT_REGISTERS_END; at < context + FARTHEST; at += SF_WORD)
        if (sf_read_word(reader, at) == at + 2 * SF_WORD &&
            sf_read_word(reader, at + SF_WORD) == context)
            return at + 2 * SF_WORD;
    return 0;
}
