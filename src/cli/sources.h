/* Gives C frames their source lines and inlined frames, from the debug files on this machine. */
#ifndef SUREFOOT_CLI_SOURCES_H
#define SUREFOOT_CLI_SOURCES_H

#include "report/profile.h"

/* A frame with no debug file stays as it is. False if memory ran out, after telling the user; the
 * chain can then only be freed. */
bool sources_add(struct profile *chain);

#endif
