/* A sample holds an offset into a library, and its name is read from the library's file at exit.
 * By then the file may be another build. A fingerprint tells. */
#ifndef SUREFOOT_AGENT_LIBRARY_H
#define SUREFOOT_AGENT_LIBRARY_H

#include "surefoot/surefoot.h"

/* Of the library with `frame`, which must be on the calling thread's stack. Signal-safe. */
uint64_t library_fingerprint(const surefoot_frame *frame, const surefoot_names *names);

/* NULL unless the file at `path` is the one that was loaded. */
surefoot_symbols *library_symbols(const char *path, uint64_t fingerprint);

#endif
