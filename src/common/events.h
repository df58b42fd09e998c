/* What can be sampled, and in which unit. */
#ifndef SUREFOOT_COMMON_EVENTS_H
#define SUREFOOT_COMMON_EVENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `event_kinds` describes each. Those from JFR_FIRST_COUNTER on are perf events. */
enum jfr_event {
    JFR_CPU,
    JFR_WALL,
    JFR_ALLOC,
    JFR_LIVE,
    JFR_LOCK,
    JFR_FIRST_COUNTER,
    JFR_SWITCHES = JFR_FIRST_COUNTER,
    JFR_EVENT_COUNT = JFR_FIRST_COUNTER + 12,
};

/* What a profile's numbers count. */
enum event_unit { UNIT_SAMPLES, UNIT_BYTES, UNIT_NANOSECONDS, UNIT_EVENTS };

struct event_kind {
    const char *name;
    uint64_t default_interval; /* that of cpu and wall is an option's */
    enum event_unit unit;
    uint32_t perf_type;
    uint64_t perf_config;
};

extern const struct event_kind event_kinds[JFR_EVENT_COUNT];

enum {
    ALL_EVENTS = (1U << JFR_EVENT_COUNT) - 1,
    COUNTER_EVENTS = ALL_EVENTS >> JFR_FIRST_COUNTER << JFR_FIRST_COUNTER,
};

static inline const char *event_name(enum jfr_event event)
{
    return event_kinds[event].name;
}

/* Whether each sample has a weight of its own, and not an interval of time. */
static inline bool event_is_weighed(enum jfr_event event)
{
    return event > JFR_WALL;
}

static inline bool event_has_classes(enum jfr_event event)
{
    return event >= JFR_ALLOC && event <= JFR_LOCK;
}

/* JFR_EVENT_COUNT if there is none. */
enum jfr_event event_named(const char *name, size_t length);

/* For a message: "cpu, wall and lock", of a bit for each event. */
struct event_list {
    char text[320];
};
struct event_list events_listed(unsigned events);

/* The bytes that a sampled object stands for, and the size of an object with that weight. */
uint64_t allocation_weight(uint64_t size, uint64_t interval);
uint64_t allocation_size(uint64_t weight, uint64_t interval);

/* A thread that parks on one of these, or on a class within it, waits for a lock. One that parks on
 * anything else, such as a Condition or a Future, waits for work. */
enum { LOCK_CLASS_COUNT = 4 };
extern const char *const lock_classes[LOCK_CLASS_COUNT];

#endif
