/* Samples one by one, each with its time. A long recording has millions, so they are kept small. */
#ifndef SUREFOOT_REPORT_RUNS_H
#define SUREFOOT_REPORT_RUNS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `count` samples, spread evenly from `time_ns` over `span_us`. */
struct run {
    uint32_t stack, thread; /* their indexes */
    uint32_t state;
    uint32_t span_us;
    uint64_t time_ns; /* since 1970 */
    uint64_t count;
};

enum { RUN_STATES = 8 }; /* there is room for so many */

/* Begins zeroed. */
struct runs {
    size_t count;

    /* private */
    struct run_start {
        uint32_t stack, who;
        uint64_t time_ns;
    } *starts;
    struct run_length {
        uint64_t count;
        uint32_t span_us;
    } *lengths, common_length; /* the array is made once two runs differ in length */
    size_t start_capacity, length_capacity;
};

/* False if memory ran out. */
bool runs_add(struct runs *runs, const struct run *run);

static inline struct run runs_at(const struct runs *runs, size_t index)
{
    const struct run_start *start = &runs->starts[index];
    const struct run_length *length = runs->lengths ? &runs->lengths[index] : &runs->common_length;
    return (struct run){start->stack,    start->who / RUN_STATES, start->who % RUN_STATES,
                        length->span_us, start->time_ns,          length->count};
}

void runs_multiply(struct runs *runs, uint64_t factor);
void runs_clear(struct runs *runs);

/* The runs of stack s are `indexes[firsts[s]]` up to `indexes[firsts[s + 1]]`. Among them, those of
 * one thread and state are together. */
struct run_groups {
    uint32_t *indexes, *firsts;
};

/* False if memory ran out. The groups must be cleared in any case. */
bool runs_group(const struct runs *runs, size_t stack_count, size_t thread_count,
                struct run_groups *groups);
void run_groups_clear(struct run_groups *groups);

struct run_range {
    const uint32_t *next, *end;
};

static inline struct run_range runs_of(const struct run_groups *groups, size_t stack)
{
    return (struct run_range){groups->indexes + groups->firsts[stack],
                              groups->indexes + groups->firsts[stack + 1]};
}

/* Shows the next run without taking it. False if there is none. */
static inline bool runs_begin_group(const struct runs *runs, const struct run_range *range,
                                    struct run *first)
{
    if (range->next < range->end)
        *first = runs_at(runs, *range->next);
    return range->next < range->end;
}

/* Takes the next run, if it has the thread and state of `first`. */
static inline bool runs_take_alike(const struct runs *runs, struct run_range *range,
                                   const struct run *first, struct run *run)
{
    bool is_alike = runs_begin_group(runs, range, run) && run->thread == first->thread &&
                    run->state == first->state;
    range->next += is_alike;
    return is_alike;
}

#endif
