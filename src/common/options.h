/* What the user has asked for. option_table.h has the options that say it. */
#ifndef SUREFOOT_COMMON_OPTIONS_H
#define SUREFOOT_COMMON_OPTIONS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "common/events.h"

/* Below this, delivering the signals would take much of a thread's time. */
enum { SHORTEST_INTERVAL_NS = 100000 };

/* The JDK interrupts blocked I/O with the next signal, and tools such as Valgrind take the last. */
#define LAST_SAMPLE_SIGNAL (SIGRTMAX - 3)

enum { MOST_PATTERNS = 16 };

/* Which samples a report takes. Patterns are for fnmatch(), and each list ends with NULL. */
struct sample_filter {
    uint64_t from_ns, to_ns; /* since the recording began; `to_ns` is 0 for its end */
    const char *included[MOST_PATTERNS + 1]; /* a stack needs a frame that matches one of these, */
    const char *excluded[MOST_PATTERNS + 1]; /* and none that matches one of these */
    const char
        *labels[MOST_PATTERNS + 1]; /* "key=pattern": a sample needs each key, to match one */
};

/* The strings point into the text that was parsed. */
struct options {
    unsigned events;                     /* a bit for each enum jfr_event; 0 if none was named */
    bool timers_only;                    /* CPU time is sampled without perf */
    uint64_t interval_ns;                /* of cpu and wall; 0 if it was not given */
    uint64_t intervals[JFR_EVENT_COUNT]; /* an event's own; 0 if it was not given */
    uint64_t duration_ns;                /* 0 for as long as the JVM runs */
    uint64_t depth;
    uint64_t memory_limit;
    uint64_t loop_ns, file_size; /* a new file begins after either; 0 for never */
    uint64_t kept_files;         /* 0 for all */
    bool recompile;              /* hot methods with coarse debug records are compiled again */
    bool lines;                  /* a report of any format has lines and inlined C frames */
    bool names_crash, names_others;
    int signal;         /* 0 lets the agent choose a free one */
    const char *thread; /* a pattern of names, or NULL for all threads */
    const char *file;   /* NULL if only the summary is wanted */
    const char
        *parts; /* the folder where `surefoot record` collects each JVM's recording, or NULL */
    struct sample_filter filter;
    uint64_t operations[2];             /* before and after; 0 if they were not given */
    uint64_t drift_ppm, fail_above_ppm; /* the latter counts only if `may_fail` */
    bool may_fail;
};

extern const struct options default_options;

/* The interval at which a recording samples `event`, or 0 if it does not. */
uint64_t options_interval(const struct options *options, enum jfr_event event);

/* A bit for each event that a recording samples. */
unsigned options_events(const struct options *options);

static inline bool options_are_crash_alone(const struct options *options)
{
    return options->names_crash && !options->names_others;
}

static inline bool options_rotate(const struct options *options)
{
    return options->loop_ns || options->file_size;
}

/* A series with no name, whose files are in memory. Only `surefoot top` may order one. */
static inline bool options_are_watched(const struct options *options)
{
    return options->loop_ns && !options->file;
}

/* Whether CPU time is to be sampled by perf, where the kernel allows that. */
static inline bool options_want_perf(const struct options *options)
{
    return options_interval(options, JFR_CPU) && !options->timers_only;
}

bool options_want_thread(const struct options *options, const char *name);

bool options_file_ends_with(const struct options *options, const char *extension);

/* Whether the file's format can hold the events. It prints nothing. */
bool options_fit_file(const struct options *options);

/* Whether the options of a recording fit together. If not, it has told the user why. */
bool options_check(const struct options *options);

#endif
