/* The handler that turns a fault in sf_guarded_load into a failed load, and passes every other
 * SIGSEGV and SIGBUS to the handler that was there before. */
#ifndef SF_SAFE_FAULT_H
#define SF_SAFE_FAULT_H

#include "safe/range.h"

#include <signal.h>

/* As JVM_handle_linux_signal. */
typedef int (*sf_last_handler)(int signo, siginfo_t *info, void *context, int abort_if_unknown);

/* Call it once. Until then loads go through the kernel. `last` gets a fault that the other handlers
 * pass round in a circle, and may be NULL. Not signal-safe. */
void sf_fault_install(sf_last_handler last);

/* True if a fault on this thread will now reach our handler. `own_stack` is the thread's, or empty
 * if that is unknown. Signals that had to be unblocked are left in `unblocked`, for
 * sf_fault_disarm. */
bool sf_fault_arm(sf_range own_stack, uint32_t *unblocked);
void sf_fault_disarm(uint32_t unblocked);

#endif
