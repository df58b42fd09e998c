/* Counts one chunk's samples into the profiles of their events. */
#ifndef SUREFOOT_REPORT_SAMPLES_H
#define SUREFOOT_REPORT_SAMPLES_H

#include "report/filter.h"
#include "report/origin.h"
#include "report/selection.h"

struct tally {
    struct selection selection; /* with a bit for each event that is wanted */
    struct profile *profiles[JFR_EVENT_COUNT];
    struct window window;
    bool has_left_out_frames, has_seen_window;
    unsigned events_seen;  /* wanted or not */
    uint64_t lost_samples; /* whose constants are not in the file */
};

enum tally_outcome {
    TALLY_OK,
    TALLY_NO_MEMORY,
    TALLY_UNLIKE_UNITS, /* samples with a known interval and samples with none */
};

/* Counts the live objects of the chunk, or else all its other samples. */
enum tally_outcome tally_samples(struct tally *tally, const struct jfr_reader *reader,
                                 const struct origin *origin, bool of_census);

#endif
