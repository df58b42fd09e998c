/* What the kernel saves on the stack when it calls a signal handler. Each CPU has its own. */
#ifndef SF_ARCH_SIGNAL_FRAME_H
#define SF_ARCH_SIGNAL_FRAME_H

#include "safe/reader.h"

/* The ucontext_t, given sp in the code that the handler returns to. */
uintptr_t sf_signal_context(sf_reader *reader, uintptr_t sp);

/* The siginfo_t that goes with it. */
uintptr_t sf_signal_info(sf_reader *reader, uintptr_t context);

#endif
