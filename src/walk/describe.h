/* Copies the names of a frame. */
#ifndef SF_WALK_DESCRIBE_H
#define SF_WALK_DESCRIBE_H

#include <surefoot/surefoot.h>

static inline surefoot_names sf_no_names(void)
{
    return (surefoot_names){.class_name = "",
                            .name = "",
                            .signature = "",
                            .source_file = "",
                            .line = -1,
                            .library = ""};
}

/* As surefoot_describe, for a JVM whose layout and code have been located. */
bool sf_describe(const surefoot_frame *frame, surefoot_names *names, char *buffer, size_t size);

#endif
