/* Which samples a struct sample_filter takes. */
#ifndef SUREFOOT_REPORT_FILTER_H
#define SUREFOOT_REPORT_FILTER_H

#include "common/options.h"
#include "report/profile.h"

static inline bool filters_frames(const struct sample_filter *filter)
{
    return filter->included[0] || filter->excluded[0];
}

static inline bool filters_time(const struct sample_filter *filter)
{
    return filter->from_ns || filter->to_ns;
}

/* All calls for one profile must have the same filter. */
bool filter_takes_stack(const struct sample_filter *filter, struct profile *profile,
                        const uint32_t *frames, size_t depth);

bool filter_takes_labels(const struct sample_filter *filter, const struct profile_thread *thread);

/* Since 1970. `to_ns` is no part of it. */
struct window {
    uint64_t from_ns, to_ns;
};

struct window filter_window(const struct sample_filter *filter, uint64_t start_ns);

/* Leaves the run with those of its samples that are in the window, which may be none. */
void cut_to_window(struct run *run, struct window window);

/* Tells the user that the filter of frames took nothing of `name`. Always false. */
bool complain_of_frames(const struct sample_filter *filter, const char *name);

#endif
