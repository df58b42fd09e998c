/* Notices that the process is about to die, has that reported, and then lets it die as it would
 * have.
 */
#ifndef SUREFOOT_CRASH_TRAPS_H
#define SUREFOOT_CRASH_TRAPS_H

#include <jni.h>
#include <stdbool.h>

/* Call it once, as the agent loads. It prepares the walker too, whose own handler has to come out
 * on top. False if that refuses the JVM. */
bool traps_set_with_walker(JavaVM *vm);

/* From now on, crashes are reported. The watch must have begun. */
void traps_arm(void);

#endif
