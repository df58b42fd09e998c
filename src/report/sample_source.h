/* The types of JFR event that hold samples, and where in each the facts are. */
#ifndef SUREFOOT_REPORT_SAMPLE_SOURCE_H
#define SUREFOOT_REPORT_SAMPLE_SOURCE_H

#include "report/origin.h"
#include "report/profile.h"

/* Stands for JFR_STATE_OF_CPU_SAMPLES among the states of a profile. */
enum { STATE_OF_CPU_SAMPLES = PROFILE_STATE_COUNT };

struct source {
    const struct source_form *form; /* private */
    const struct jfr_class *type;
    enum jfr_event event;     /* JFR_FIRST_COUNTER stands for all of those */
    struct jfr_cursor events; /* from its first on */
    struct jfr_reference thread, stack, class;
    struct jfr_reference kind; /* its state, or which counter it is of */
    size_t time_field, amount_field, span_field, size_field;
    uint8_t *kinds; /* by the number of the constant: a state, or an event */
};

enum { MOST_SOURCES = 10 };

/* Those of which the chunk has samples. Returns their number. */
size_t sources_find(const struct jfr_reader *reader, const struct origin *origin,
                    struct source sources[MOST_SOURCES]);

/* Fills in `kinds`, which is to be freed. False if memory ran out. */
bool source_read_kinds(struct source *source, const struct jfr_reader *reader,
                       const struct origin *origin);

/* In the event's unit. */
uint64_t source_amount(const struct source *source, const struct jfr_reader *reader,
                       const struct origin *origin, const uint64_t *values);

/* The size of the sampled object, or 0 if that is not known. */
uint64_t source_object_size(const struct source *source, const struct origin *origin,
                            const uint64_t *values);

/* The JDK records every park, and not only those on a lock. */
bool source_takes_class(const struct source *source, const struct origin *origin, const char *name);

#endif
