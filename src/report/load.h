/* Turns a JFR recording into profiles. */
#ifndef SUREFOOT_REPORT_LOAD_H
#define SUREFOOT_REPORT_LOAD_H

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

/* Returns a profile for each selected event, linked by `next` in the order of enum jfr_event. NULL
 * if that fails, after telling the user why; `name` is what to call the file then. It does not move
 * the position of `fd`, and never ends the process, which may be a JVM. */
struct profile *profile_load(int fd, const char *name, const struct selection *selection);

/* The same for a finished recording or for collapsed stacks, in a stream that can be rewound. An
 * error in the stream counts as a cut. */
struct profile *profile_load_stream(FILE *in, const char *name, const struct selection *selection);

#endif
