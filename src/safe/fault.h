/* The handler that turns a fault in sf_guarded_load into a failed load, and passes every other
 * SIGSEGV and SIGBUS to the handler that was there before. */
#ifndef SF_SAFE_FAULT_H
#define SF_SAFE_FAULT_H

#include <stdbool.h>
#include <stdint.h>

/* Call it once. Until then loads go through the kernel. Not signal-safe. */
void sf_fault_install(void);

/* True if a fault on this thread will now reach our handler. Signals that had to be unblocked for
 * that are left in `unblocked`, for sf_fault_disarm. */
bool sf_fault_arm(uint64_t *unblocked);
void sf_fault_disarm(uint64_t unblocked);

#endif
