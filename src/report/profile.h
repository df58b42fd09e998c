/* The profile model, from which every report is written: a set of distinct stacks with a number of
 * samples each, and the facts of the recording. It knows nothing of a running JVM. A profile is of
 * one event, and those of one recording form a chain.
 *
 * - A frame exists once, so equal names have equal `method` pointers, and its name is printable.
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
#include "report/call_tree.h"

/* The kinds of enum jfr_frame_type, and one for a frame that does not say. */
enum { PROFILE_NO_KIND = JFR_C1 + 1, PROFILE_KIND_COUNT };

/* What tells the frames of one method apart. Texts are from profile_text(), or NULL. */
struct frame_details {
    const char *library; /* of a C function: the file's name, with no folder */
    const char *source;  /* of a C function, once its debug file has been read */
    uint32_t offset;     /* of a C function: its address in the library's file, or 0 */
    uint32_t line;       /* 0 if unknown */
    uint64_t kind;
};

struct profile_frame {
    uint32_t index;        /* below profile_frame_count(), for a report's own arrays */
    uint32_t method_index; /* below profile_method_count() */
    const char *name;
    const struct profile_frame *method; /* the frame of this name with no details; may be itself */
    struct frame_details details;
    bool marks_incomplete;
    bool marks_unknown_callees;
    bool is_java;
    uint8_t verdict, telling; /* what the filter and the ranking have made of a method */
};

/* The states of enum jfr_thread_state, and one for tools that do not say what a thread waits for.
 */
enum { PROFILE_WAITING = JFR_STATE_COUNT, PROFILE_STATE_COUNT };

struct profile_stack {
    uint32_t index; /* below profile_stack_count() */
    uint32_t depth; /* at least 1 */
    uint64_t samples;

    /* private */
    uint32_t last_node;
    bool is_incomplete;
    uint64_t samples_in[]; /* only in a wall profile */
};

/* All the threads of one name. */
struct profile_thread {
    size_t index; /* below profile_thread_count() */
    uint64_t samples_in[PROFILE_STATE_COUNT];
    enum { PROFILE_UNDECIDED, PROFILE_TAKEN, PROFILE_LEFT_OUT } verdict; /* of the selection */
    char name[];
};

/* `count` samples, spread evenly from `time_ns` over `span_us`. */
struct profile_run {
    const struct profile_stack *stack;
    const struct profile_thread *thread;
    uint64_t time_ns; /* since 1970, and between the profile's start and end */
    uint64_t count;
    uint32_t span_us;
    uint32_t state;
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
    bool is_partial; /* its file is cut short or damaged */
    uint64_t samples;
    uint64_t incomplete_samples;
    uint64_t samples_in[PROFILE_STATE_COUNT];
    /* Of the selected time, and 0 if the file has no times. Gaps between joined recordings are no
     * part of the duration. */
    uint64_t start_ns, end_ns, duration_ns;
    const char *jvm, *program; /* its name and version, and its arguments; NULL if unknown */
    struct profile_run *runs;  /* all the samples, in no order, if they were asked for */
    size_t run_count;

    struct profile_frame **frames; /* by index */
    struct profile_stack **stacks; /* by index */
    struct call_tree tree;

    /* private */
    size_t stack_count, run_capacity, frame_capacity, stack_capacity, path_capacity;
    const struct profile_frame **path;
    struct profile_stack *next_stack;
    struct htab *methods, *detailed_frames, *texts, *threads, *libraries;
};

struct profile *profile_new(void);

/* Frees the whole chain. Accepts NULL. */
void profile_free(struct profile *profile);

const struct profile_frame *profile_frame(struct profile *profile, const char *name);
const struct profile_frame *profile_java_frame(struct profile *profile, const char *name);
const struct profile_frame *profile_incomplete_marker(struct profile *profile, const char *reason);
const struct profile_frame *profile_detailed_frame(struct profile *profile,
                                                   const struct profile_frame *method,
                                                   const struct frame_details *details);

/* The profile's one printable copy of `text`. */
const char *profile_text(struct profile *profile, const char *text);

size_t profile_frame_count(const struct profile *profile);
size_t profile_method_count(const struct profile *profile);
size_t profile_stack_count(const struct profile *profile);
size_t profile_thread_count(const struct profile *profile);

/* The profile's own stack with the frames of these indexes, outermost first, or its thread of that
 * name. A new one has no samples. */
struct profile_stack *profile_stack(struct profile *profile, const uint32_t *frames, size_t depth);
struct profile_thread *profile_thread(struct profile *profile, const char *name);

/* Outermost first, in an array that each call for this profile uses again. It leaves the first
 * `shared` of them as they are, for a caller that does not need them or has just had them. */
const struct profile_frame **profile_frames_of(const struct profile *profile,
                                               const struct profile_stack *stack, size_t shared);

static inline uint64_t profile_samples_in(const struct profile *profile,
                                          const struct profile_stack *stack, size_t state)
{
    return profile->event == JFR_WALL ? stack->samples_in[state]
           : state == JFR_RUNNING     ? stack->samples
                                      : 0;
}

void profile_count(struct profile *profile, struct profile_stack *stack,
                   struct profile_thread *thread, unsigned state, uint64_t samples);

struct frame_replacement {
    size_t first, count; /* a run of `indexes`, outermost first; a count of 0 keeps the frame */
};

/* Replaces the frames in all stacks, and joins those that become equal. There is a replacement for
 * each frame that a stack has, by its index. If it fails, the profile can only be freed. */
bool profile_replace_frames(struct profile *profile, const struct frame_replacement *replacements,
                            const uint32_t *indexes);

bool profile_add_run(struct profile *profile, const struct profile_run *run);

/* Prepares for samples of `interval_ns`, and returns how many of the profile's each counts as. The
 * interval may be 0, for unknown, only if that of all the other samples is. */
uint64_t profile_admit_interval(struct profile *profile, uint64_t interval_ns);

void profile_add_facts(struct profile *profile, const struct profile_facts *facts);

/* By name, in an array to free() that ends with NULL. */
const struct profile_thread **profile_sorted_threads(const struct profile *profile);

/* "cpu" or "wall" */
const char *profile_event_name(enum jfr_event event);

#endif
