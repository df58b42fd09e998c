/* The virtual threads that have no carrier, for `surefoot stacks`. */
#ifndef SUREFOOT_CRASH_UNMOUNTED_STACKS_H
#define SUREFOOT_CRASH_UNMOUNTED_STACKS_H

#include "crash/snapshot.h"

/* Follows snapshot_take(). Returns NULL, or why some may be missing. */
const char *snapshot_add_unmounted(struct snapshot *snapshot);

#endif
