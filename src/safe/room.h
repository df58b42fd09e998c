/* The kernel puts a signal frame of several KB on the stack for each fault, and ends the process if
 * that does not fit. So a walk on a small or nearly full stack must not fault at all. */
#ifndef SF_SAFE_ROOM_H
#define SF_SAFE_ROOM_H

#include "safe/range.h"

/* Not signal-safe. */
void sf_room_init(void);

/* `own_stack` is the calling thread's, with its guard pages, or empty if that is unknown. */
bool sf_has_room_for_signal(sf_range own_stack);

#endif
