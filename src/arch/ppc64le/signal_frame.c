#include "arch/signal_frame.h"

/* A frame for the handler's caller lies below the context, until the kernel's code pops it for its
 * system call. qemu's is larger. But a context points to its own registers. The farthest is tried
 * first, because the part before that pointer may be left from an earlier signal. */
SF_RARE uintptr_t sf_signal_context(sf_reader *reader, uintptr_t sp)
{
    enum { KERNELS_FRAME = 128, QEMUS_FRAME = 144 };
    for (uintptr_t at = sp + QEMUS_FRAME; at >= sp + KERNELS_FRAME && at > sp; at -= 2 * SF_WORD)
        if (sf_read_word(reader, at + offsetof(ucontext_t, uc_mcontext.regs)) ==
            at + SF_CONTEXT_SLOT(0))
            return at;
    return sp;
}

/* It follows two pointers, to itself and to the context. Before them comes a second context, if the
 * kernel was built for transactional memory. qemu leaves the pointers unset. */
SF_RARE uintptr_t sf_signal_info(sf_reader *reader, uintptr_t context)
{
    enum { NEAREST = 1752, FARTHEST = 3456 };
    for (uintptr_t offset = NEAREST; offset <= FARTHEST; offset += SF_WORD) {
        uintptr_t info = context + offset;
        if (sf_read_word(reader, info - 2 * SF_WORD) == info &&
            sf_read_word(reader, info - SF_WORD) == context)
            return info;
    }
    return context + NEAREST;
}
