/* Where an object is now. A concurrent collector moves objects while references to their old places
 * remain, and mends each one as it is loaded. This finds what it would, and changes nothing. */
#ifndef SF_HOTSPOT_COLLECTOR_H
#define SF_HOTSPOT_COLLECTOR_H

#include "hotspot/layout.h"

/* Not signal-safe. */
void sf_collector_locate(int jdk);

bool sf_collector_is_concurrent(void);

/* False for the first ZGC, which does not tell where it has moved an object. */
bool sf_collector_can_be_followed(void);

/* `reference` is as a field or a handle holds it, at full width. */
uintptr_t sf_collector_follow(sf_reader *reader, uintptr_t reference);

/* A number that changes with each pause of the collector, and is odd during one. What was read of
 * the heap counts only if it was even, and the same before and after. */
uint64_t sf_collector_pauses(void);

#endif
