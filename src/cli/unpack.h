/* Reads a file that may be gzipped. */
#ifndef SUREFOOT_CLI_UNPACK_H
#define SUREFOOT_CLI_UNPACK_H

#include "report/load.h"

/* As profile_load(), for a recording or collapsed stacks, packed or not. */
struct profile *load_unpacked(int fd, const char *name, const struct selection *selection);

#endif
