/* Finds running JVMs. It only reads /proc. */
#ifndef SUREFOOT_CLI_TARGET_H
#define SUREFOOT_CLI_TARGET_H

#include "cli/process.h"

/* Opens the HotSpot JVM that `word`, a pid or a name, stands for, if we may control it. If it
 * returns false, it has told the user why. */
bool target_find(struct process *jvm, const char *word);

/* `surefoot list`. Returns the exit status. */
int list_jvms(void);

#endif
