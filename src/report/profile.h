/* The profile model, from which every report is written: a set of distinct stacks with a number of
 * samples each, and the facts of the recording. It knows nothing of a running JVM. A profile is of
 * one event, and those of one recording form a chain.
 *
 * - A frame exists once, so equal names are equal pointers, and its name is printable.
 * - A stack that did not reach its root has a marker, "[incomplete: REASON]", as its first frame.
 * - A compiled method whose inlined callees are unknown is followed by a marker that says so.
 * - A kernel function's name ends in "_[k]".
 * - Frames, stacks and threads last as long as their profile.
 * - A function that returns NULL or false ran out of memory, and left the profile usable. */
#ifndef SUREFOOT_REPORT_PROFILE_H
#define SUREFOOT_REPORT_PROFILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "jfr/records.h"

struct profile_frame {
    size_t index; /* below profile_frame_count(), for a report's own arrays */
    bool marks_incomplete;
    bool marks_unknown_callees;
    bool is_java;
    char name[];
};

/* The states of enum jfr_thread_state, and one for tools that do not say what a thread waits for.
 */
enum { PROFILE_WAITING = JFR_STATE_COUNT, PROFILE_STATE_COUNT };

struct profile_stack {
    uint64_t samples;
    uint64_t samples_in[PROFILE_STATE_COUNT];
    size_t depth;                        /* at least 1 */
    const struct profile_frame **frames; /* outermost first */
};

/* All the threads of one name. */
struct profile_thread {
    uint64_t samples_in[PROFILE_STATE_COUNT];
    enum { PROFILE_UNDECIDED, PROFILE_TAKEN, PROFILE_LEFT_OUT } verdict; /* of the selection */
    char name[];
};

/* A sample stands for `interval_ns` of its event's time. One walk stands for several samples if its
 * signal came late. All facts but the first two add up over JVMs, and are 0 if a file lacks them.
 */
struct profile_facts {
    uint64_t interval_ns;
    uint64_t tick_ns; /* the kernel's tick, which is the pace at which CPU timers are checked */
    uint64_t jvms;
    uint64_t cpu_ns; /* all that the process used while it was sampled */
    uint64_t walks;
    uint64_t walk_ns;
    uint64_t perf_threads;
    uint64_t timer_threads;
    uint64_t unsampled_threads; /* the kernel gave them neither a perf event nor a timer */
    uint64_t samples_over_memory_limit;
};

struct profile {
    struct profile *next;
    enum jfr_event event;
    struct profile_facts facts;
    /* Recordings of several intervals were joined, so the interval is one that divides them all,
     * and each recorded sample counts as several. */
    bool joins_intervals;
    uint64_t samples;
    uint64_t incomplete_samples;
    uint64_t samples_in[PROFILE_STATE_COUNT];
    struct htab *frames, *stacks, *threads; /* private */
};

struct profile *profile_new(void);

/* Frees the whole chain. Accepts NULL. */
void profile_free(struct profile *profile);

const struct profile_frame *profile_frame(struct profile *profile, const char *name);
const struct profile_frame *profile_java_frame(struct profile *profile, const char *name);
const struct profile_frame *profile_incomplete_marker(struct profile *profile, const char *reason);
size_t profile_frame_count(const struct profile *profile);

/* The profile's own stack with the frames of `model`, or its thread of that name. A new one has no
 * samples. */
struct profile_stack *profile_stack(struct profile *profile, const struct profile_stack *model);
struct profile_thread *profile_thread(struct profile *profile, const char *name);

void profile_count(struct profile *profile, struct profile_stack *stack,
                   struct profile_thread *thread, unsigned state, uint64_t samples);

/* Prepares for samples of `interval_ns`, and returns how many of the profile's each counts as. The
 * interval may be 0, for unknown, only if that of all the other samples is. */
uint64_t profile_admit_interval(struct profile *profile, uint64_t interval_ns);

void profile_add_facts(struct profile *profile, const struct profile_facts *facts);

/* Each gives an array to free(), which ends with NULL. Sorted is by name. */
const struct profile_stack **profile_stacks(const struct profile *profile);
const struct profile_stack **profile_sorted_stacks(const struct profile *profile);
const struct profile_thread **profile_sorted_threads(const struct profile *profile);

/* "cpu" or "wall" */
const char *profile_event_name(enum jfr_event event);

#endif
