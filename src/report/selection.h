/* Which samples of a file are loaded, and how much is kept of each. */
#ifndef SUREFOOT_REPORT_SELECTION_H
#define SUREFOOT_REPORT_SELECTION_H

#include "common/options.h"
#include "report/locator.h"

struct selection {
    unsigned events;    /* a bit for each enum jfr_event; 0 for all that the recording has */
    const char *thread; /* a pattern for fnmatch(), or NULL for all threads */
    struct sample_filter filter;
    bool keeps_details; /* of frames; without it, each frame is its own method */
    bool keeps_runs;
    bool may_be_empty;       /* else it is a mistake if no sample passes */
    bool may_map;            /* see struct jfr_reader */
    struct locator *locator; /* may be NULL; it needs `keeps_details` */
};

#endif
