#include "arch/signal_frame.h"

uintptr_t sf_signal_context(sf_reader *reader, uintptr_t sp)
{
    (void)reader;
    return sp + sizeof(siginfo_t);
}

uintptr_t sf_signal_info(sf_reader *reader, uintptr_t context)
{
    (void)reader;
    return context - sizeof(siginfo_t);
}
