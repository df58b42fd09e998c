/* Moves a recording from memory to its file, or to its series of files. It is for the session
 * alone. A function that returns false has set errno, and left every file readable. */
#ifndef SUREFOOT_AGENT_SCRIBE_H
#define SUREFOOT_AGENT_SCRIBE_H

#include "agent/export.h"
#include "common/options.h"

/* Makes file `number` of a series, counting from 1. Returns its descriptor, or -1 with errno set.
 */
typedef int (*series_opener)(uint64_t number);

struct scribe {
    const struct options *options;
    struct recording *recording;
    struct jfr_settings settings;
    struct exporter exporter;
    struct jfr_writer *writer;
    int fd;
    series_opener open_next;
    uint64_t files, file_start_ns, chunk_start_ns;
    uint64_t most_alive_bytes; /* at any census */
    uint64_t cpu_ns;           /* the process's clock at the last flush */
};

/* `fd` stays the caller's. If the options ask for a series, `open_next` counts instead. Call
 * scribe_close() whatever the result. */
bool scribe_open(struct scribe *scribe, const struct options *options, struct recording *recording,
                 const struct jfr_settings *settings, int fd, series_opener open_next);
void scribe_close(struct scribe *scribe);

/* Writes what has been sampled so far, and goes on to a new chunk or file if it is time for that.
 */
bool scribe_flush(struct scribe *scribe, bool is_last);

/* The time from which a flush goes on to a new file, or UINT64_MAX. */
uint64_t scribe_file_due_ns(const struct scribe *scribe);

/* Writes what has been sampled so far and goes on to a new chunk, so that the first `length` bytes
 * of the file are a recording that no longer changes. */
bool scribe_seal(struct scribe *scribe, uint64_t *length);

/* Writes what has been sampled so far, and a crash whose `place` is in the current generation. */
bool scribe_add_crash(struct scribe *scribe, struct generation *generation,
                      const struct recorded_sample *place);

#endif
