/* A library for Plugins.java. Its builds have the same code at the same offsets but differ in
 * FRAME_BYTES, so the unwind rules of one are wrong for another. */
#include "probe.h"

JNIEXPORT void plugin_call(void (*callback)(void *), void *argument)
{
    char zeros[FRAME_BYTES];
    for (volatile char *at = zeros; at < zeros + FRAME_BYTES; at++)
        *at = 0;
    SPOIL_FRAME_POINTER();
    callback(argument);
}

/* The way to this function's return shows where its caller is, even with no unwind table. */
JNIEXPORT void plugin_spin(_Atomic int *announcement, int tid)
{
    SPOIL_FRAME_POINTER();
    *announcement = tid;
    while (*announcement) {
    }
}

JNIEXPORT void plugin_spin_forever(_Atomic int *announcement, int tid)
{
    SPOIL_FRAME_POINTER();
    *announcement = tid;
    for (;;) {
    }
}
