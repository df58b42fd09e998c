/* What a chunk says of the recording that it belongs to: who made it, and at which intervals. */
#ifndef SUREFOOT_REPORT_ORIGIN_H
#define SUREFOOT_REPORT_ORIGIN_H

#include "jfr/reader.h"
#include "report/locator.h"

enum recorder { RECORDER_JDK, RECORDER_ASYNC_PROFILER, RECORDER_SUREFOOT };

/* Tells a recording from the others in a joined file. */
struct recording_id {
    uint64_t pid, start;
};

struct origin {
    enum recorder recorder;
    uint64_t format; /* Surefoot's */
    struct recording_id recording;
    uint64_t intervals[JFR_EVENT_COUNT]; /* each in its event's unit; 0 if it is off or unknown */
    const uint8_t *census;      /* where the live objects of this chunk's last one begin, or NULL */
    uint64_t untested_bytes;    /* of that */
    struct profile_facts facts; /* of this chunk alone, and with no interval */
    /* The JDK's, which then stand in for its execution samples. Each has a period of its own. */
    bool has_cpu_time_samples;
    struct cpu_time_samples {
        uint64_t count, period_ns, lost;
    } cpu_time; /* the sums of this chunk */
    uint64_t end_ns;
    char jvm[128], program[512];
};

/* In whole microseconds. There must be samples. */
static inline uint64_t mean_period_ns(const struct cpu_time_samples *sum)
{
    return (sum->period_ns / sum->count + 500) / 1000 * 1000;
}

/* Moves `origin`, which begins zeroed, on to the reader's chunk. `locator`, unless it is NULL,
 * learns of its libraries. False if memory ran out. */
bool origin_read(struct origin *origin, const struct jfr_reader *reader, struct locator *locator);

#endif
