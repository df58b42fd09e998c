#include "arch/signal_frame.h"

uintptr_t sf_signal_context(sf_reader *reader, uintptr_t sp)
{
    (void)reader;
    return sp;
}

/* The kernel's signal mask is one word. */
uintptr_t sf_signal_info(sf_reader *reader, uintptr_t context)
{
    (void)reader;
    return context + offsetof(ucontext_t, uc_sigmask) + SF_WORD;
}
