/* The profile model, from which every report is written: a set of distinct stacks with a number of
 * samples each, and the facts of the recording. It knows nothing of a running JVM. A profile is of
 * one event, and those of one recording form a chain.
 *
 * - A frame exists once, so equal names have equal `method` pointers, and its name is printable.
 * - A stack that did not reach its root has a marker, "[incomplete: REASON]", as its first frame.
 * - A compiled method whose inlined callees are unknown is followed by a marker that says so.
 * - Where each sample has a weight, `samples` always means their sum, in the event's unit.
 * - The class of an object or a lock is the last frame of its stack.
 * - A kernel function's name ends in "_[k]".
 * - Frames and threads last as long as their profile. A stack may move when another is added.
 * - A function that returns NULL or false ran out of memory, and left the profile usable. */
#ifndef SUREFOOT_REPORT_PROFILE_H
#define SUREFOOT_REPORT_PROFILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/events.h"
#include "jfr/records.h"
#include "report/call_tree.h"
#include "report/runs.h"

/* The kinds of enum jfr_frame_type, and one for a frame that does not say. */
enum { PROFILE_NO_KIND = JFR_C1 + 1, PROFILE_KIND_COUNT };

/* What tells the frames of one method apart. Texts are from profile_text(), or NULL. */
struct frame_details {
    const char *library;              /* of a C function: the file's name, with no folder */
    const char *source;               /* of a C function, once its debug file has been read */
    const struct profile_frame *host; /* that a C function is inlined into */
    uint32_t line;                    /* 0 if unknown */
    uint32_t kind;
};

struct profile_frame {
    const char *name;                   /* first, for common/name_set.h */
    uint32_t index;                     /* below profile_frame_count(), for a report's own arrays */
    uint32_t method_index;              /* below profile_method_count() */
    const struct profile_frame *method; /* the frame of this name with no details; may be itself */
    struct frame_details details;
    bool marks_incomplete;
    bool marks_unknown_callees;
    bool is_java, is_class;
    uint8_t verdict, telling; /* what the filter and the ranking have made of a method */
    double objects; /* how many of a class its samples stand for, or 0 if that is unknown */
};

/* The states of enum jfr_thread_state, and one for tools that do not say what a thread waits for.
 */
enum { PROFILE_WAITING = JFR_STATE_COUNT, PROFILE_STATE_COUNT };

_Static_assert(RUN_STATES - PROFILE_STATE_COUNT >= 0, "a run holds its state");

struct profile_stack {
    uint64_t samples;
    uint32_t depth : 31; /* at least 1 */
    uint32_t is_incomplete : 1;
    uint32_t last_node;
};

/* The outer frames of a stack that the profile has. Zeros stand for none. */
struct stack_start {
    uint32_t node, depth;
    bool is_incomplete;
};

/* Texts from profile_text(). `whole` is "key=value". */
struct profile_label {
    const char *whole, *key, *value;
};

/* All the threads of one name, while they had the same labels. */
struct profile_thread {
    uint32_t index; /* below profile_thread_count() */
    uint64_t samples_in[PROFILE_STATE_COUNT];
    enum { PROFILE_UNDECIDED, PROFILE_TAKEN, PROFILE_LEFT_OUT } verdict; /* of the selection */
    const char *name;
    const char *all_labels; /* private */
    size_t label_count;
    struct profile_label labels[];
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
    uint64_t other_threads;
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
    /* Of a weighed event: how many samples there really are, and their interval or else 0. */
    uint64_t draws, draw_interval;
    bool has_census;
    uint64_t untested_bytes; /* of `live`: left out, because no collection has come to them */
    uint64_t samples_in[PROFILE_STATE_COUNT];
    /* Of the selected time, and 0 if the file has no times. Gaps between joined recordings are no
     * part of the duration. */
    uint64_t start_ns, end_ns, duration_ns;
    const char *jvm, *program; /* its name and version, and its arguments; NULL if unknown */
    struct runs runs;          /* all the samples, in no order, if they were asked for */

    /* By index */
    struct profile_frame **frames;
    struct profile_thread **threads;
    struct profile_stack *stacks;
    struct call_tree tree;

    /* private */
    uint64_t (*stack_states)[PROFILE_STATE_COUNT]; /* only in a wall profile */
    const struct profile_frame **path;
    size_t stack_count, stack_capacity, state_capacity, path_capacity;
    size_t frame_capacity, thread_capacity;
    struct htab *methods, *detailed_frames, *texts, *thread_names;
};

struct profile *profile_new(void);

/* Frees the whole chain. Accepts NULL. */
void profile_free(struct profile *profile);

const struct profile_frame *profile_frame(struct profile *profile, const char *name);
const struct profile_frame *profile_java_frame(struct profile *profile, const char *name);
const struct profile_frame *profile_class_frame(struct profile *profile, const char *name);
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

/* The profile's own thread of that name, with these lines of "key=value". A new one has no samples.
 */
struct profile_thread *profile_thread(struct profile *profile, const char *name,
                                      const char *labels);

/* Likewise its stack that goes on from `start` with the frames of these indexes, outermost first.
 * Each index is replaced by its node. */
struct profile_stack *profile_stack(struct profile *profile, struct stack_start start,
                                    uint32_t *frames, size_t count);

static inline size_t profile_index_of(const struct profile *profile,
                                      const struct profile_stack *stack)
{
    return (size_t)(stack - profile->stacks);
}

/* Outermost first, in an array that each call for this profile uses again. It leaves the first
 * `shared` of them as they are, for a caller that does not need them or has just had them. */
const struct profile_frame **profile_frames_of(const struct profile *profile,
                                               const struct profile_stack *stack, size_t shared);

static inline uint64_t profile_samples_in(const struct profile *profile,
                                          const struct profile_stack *stack, size_t state)
{
    return profile->event == JFR_WALL
               ? profile->stack_states[profile_index_of(profile, stack)][state]
           : state == JFR_RUNNING ? stack->samples
                                  : 0;
}

void profile_count(struct profile *profile, struct profile_stack *stack,
                   struct profile_thread *thread, unsigned state, uint64_t samples);

/* Prepares for samples of `interval_ns`, and returns how many of the profile's each counts as. The
 * interval may be 0, for unknown, only if that of all the other samples is. */
uint64_t profile_admit_interval(struct profile *profile, uint64_t interval_ns);

void profile_add_facts(struct profile *profile, const struct profile_facts *facts);

bool profile_any_has_samples(const struct profile *chain);

/* Those of the chain, for a message. */
struct event_list profile_events_listed(const struct profile *chain);

/* By name, in an array to free() that ends with NULL. */
const struct profile_thread **profile_sorted_threads(const struct profile *profile);

#endif
