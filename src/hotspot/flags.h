/* The JVM's -XX flags. A search is slow, so no walk makes one. */
#ifndef SF_HOTSPOT_FLAGS_H
#define SF_HOTSPOT_FLAGS_H

#include <stdbool.h>

/* `if_absent` is the answer for a JVM that has no such flag. */
bool sf_flag_is_on(const char *name, bool if_absent);

/* NULL if it is not set. */
const char *sf_flag_text(const char *name);

/* Leaves alone a flag that the user has set. */
void sf_flag_turn_on_by_default(const char *name);

#endif
