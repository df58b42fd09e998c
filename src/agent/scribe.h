/* Moves a recording from memory to its file, or to its series of files. It is for the session
 * alone. A function that returns false has set errno, and left every file readable. */
#ifndef SUREFOOT_AGENT_SCRIBE_H
#define SUREFOOT_AGENT_SCRIBE_H

#include "agent/export.h"
#include "common/options.h"

struct scribe {
    const struct options *options;
    struct recording *recording;
    struct jfr_settings settings;
    struct exporter exporter;
    struct jfr_writer *writer;
    int fd;
    uint64_t files, file_start_ns;
    uint64_t cpu_ns; /* the process's clock at the last flush */
};

/* `fd` stays the caller's. It is -1 if the options ask for a series. Call scribe_close() whatever
 * the result. */
bool scribe_open(struct scribe *scribe, const struct options *options, struct recording *recording,
                 const struct jfr_settings *settings, int fd);
void scribe_close(struct scribe *scribe);

/* Writes what has been sampled so far, and goes on to a new chunk or file if it is time for that.
 */
bool scribe_flush(struct scribe *scribe, bool is_last);

#endif
