/* Which build of each library a profile's C frames are in, as the recording says. */
#ifndef SUREFOOT_REPORT_LIBRARIES_H
#define SUREFOOT_REPORT_LIBRARIES_H

#include "jfr/reader.h"
#include "report/profile.h"

struct profile_library {
    struct jfr_library file; /* `name` is from profile_text(), and `path` may hold any bytes */
    bool is_ambiguous;       /* several builds have this name, and no frame says which it is in */
};

/* Adds those of the reader's chunk. False if memory ran out. */
bool libraries_read(struct profile *profile, const struct jfr_reader *reader);

/* `name` is a frame's `details.library`. NULL if the recording does not describe it. */
const struct profile_library *library_named(const struct profile *profile, const char *name);

#endif
