/* Encodes the events of a recording. Times here are nanoseconds since 1970. */
#ifndef SUREFOOT_JFR_WRITE_EVENTS_H
#define SUREFOOT_JFR_WRITE_EVENTS_H

#include "jfr/write_constants.h"

enum { JFR_NS_PER_TICK = 1000, JFR_TICKS_PER_SECOND = 1000000 };

/* Newer JDKs convert all the times of a file by its first chunk's clock. So that files can be
 * joined, ticks count from one date everywhere: the start of 2025, which keeps them short. */
static inline uint64_t jfr_ticks_at(uint64_t time_ns)
{
    return time_ns / JFR_NS_PER_TICK - UINT64_C(1735689600) * JFR_TICKS_PER_SECOND;
}

/* The events with which each chunk begins. */
void jfr_put_settings(struct jfr_buffer *out, uint64_t time_ns,
                      const struct jfr_settings *settings);
void jfr_put_sample(struct jfr_buffer *out, uint64_t time_ns, const struct jfr_sample *sample,
                    uint64_t interval_ns);
/* For any event but cpu and wall. `census_ns` is the time of the latest census. */
void jfr_put_weighed_sample(struct jfr_buffer *out, struct jfr_new_constants *constants,
                            uint64_t time_ns, uint64_t census_ns, const struct jfr_sample *sample);
void jfr_put_census(struct jfr_buffer *out, uint64_t time_ns, uint64_t untested_bytes);
void jfr_put_statistics(struct jfr_buffer *out, uint64_t time_ns,
                        const struct jfr_statistics *statistics);
void jfr_put_crash(struct jfr_buffer *out, uint64_t time_ns, jfr_id thread, jfr_id stack);

/* Does nothing for a library that is in `written`, and adds any other to that. */
void jfr_put_library(struct jfr_buffer *out, uint64_t time_ns, const struct jfr_library *library,
                     struct jfr_intern_table *written);

#endif
