/* The profile model, from which every report is written: a set of distinct stacks with a number of
 * samples each, and the facts of the recording. It knows nothing of a running JVM.
 *
 * - A frame exists once, so equal names are equal pointers, and its name is printable.
 * - A stack that did not reach its root has a marker, "[incomplete: REASON]", as its first frame.
 * - Frames and stacks last as long as their profile.
 * - A function that returns NULL or false ran out of memory, and left the profile usable. */
#ifndef SUREFOOT_REPORT_PROFILE_H
#define SUREFOOT_REPORT_PROFILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct profile_frame {
    size_t index; /* below profile_frame_count(), for a report's own arrays */
    bool marks_incomplete;
    char name[];
};

struct profile_stack {
    uint64_t samples;
    size_t depth;                        /* at least 1 */
    const struct profile_frame **frames; /* outermost first */
};

/* A sample stands for `interval_ns` of CPU time. One walk stands for several samples if its
 * signal came late. All facts but the first two add up over JVMs. */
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
    struct profile_facts facts;
    uint64_t samples;
    uint64_t incomplete_samples;
    struct htab *frames, *stacks; /* private */
};

struct profile *profile_new(void);

/* Accepts NULL. */
void profile_free(struct profile *profile);

const struct profile_frame *profile_frame(struct profile *profile, const char *name);
const struct profile_frame *profile_incomplete_marker(struct profile *profile, const char *reason);
size_t profile_frame_count(const struct profile *profile);

/* Adds the samples of `stack`, which is copied if it is new. */
bool profile_add(struct profile *profile, const struct profile_stack *stack);
void profile_add_facts(struct profile *profile, const struct profile_facts *facts);

/* Every stack, ordered by the names of its frames and followed by NULL. free() the array. */
const struct profile_stack **profile_sorted_stacks(const struct profile *profile);

#endif
