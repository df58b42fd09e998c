/* Gives C frames their place in the source, while a recording is read. */
#ifndef SUREFOOT_REPORT_LOCATOR_H
#define SUREFOOT_REPORT_LOCATOR_H

#include "report/profile.h"

/* A function that returns false or NULL ran out of memory. */
struct locator {
    /* Says which build a library's name stands for in the chunk at that offset. */
    bool (*learn)(struct locator *locator, const struct jfr_library *library, uint64_t chunk);

    /* The innermost frame at `offset` in `details->library`, where the recording has `method`. */
    const struct profile_frame *(*locate)(struct locator *locator, struct profile *profile,
                                          const struct profile_frame *method,
                                          const struct frame_details *details, uint32_t offset);
};

#endif
