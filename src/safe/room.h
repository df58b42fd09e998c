/* The kernel puts a signal frame of several KB on the stack for each fault, and ends the process if
 * that does not fit. So a walk on a small or nearly full stack must not fault at all. */
#ifndef SF_SAFE_ROOM_H
#define SF_SAFE_ROOM_H

#include "safe/range.h"

/* Not signal-safe. */
void sf_room_init(void);

/* `own_stack` is the calling thread's, with its guard pages, or empty if that is unknown. */
bool sf_has_room_for_signal(sf_range own_stack);

/* Whether `sp` is so far up a JVM's stack that its guard pages are well below. */
bool sf_is_above_guard(sf_range stack, uintptr_t sp);

/* Asks the kernel whether the `size` bytes below `sp` are there. */
bool sf_has_stack_below(uintptr_t sp, size_t size);

#endif
