#include "common/events.h"

#include <linux/perf_event.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define SOFTWARE(name) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name
#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define LOAD_MISSES(cache)                                                                         \
    PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_READ << 8 |           \
                            PERF_COUNT_HW_CACHE_RESULT_MISS << 16

/* The counters' intervals are primes, so that they keep out of step with a loop. */
const struct event_kind event_kinds[JFR_EVENT_COUNT] = {
    [JFR_CPU] = {"cpu", 0, UNIT_SAMPLES, SOFTWARE(CPU_CLOCK)},
    [JFR_WALL] = {.name = "wall", 0, UNIT_SAMPLES},
    [JFR_ALLOC] = {.name = "alloc", 512 << 10, UNIT_BYTES},
    [JFR_LIVE] = {.name = "live", 512 << 10, UNIT_BYTES},
    [JFR_LOCK] = {.name = "lock", 100000, UNIT_NANOSECONDS},
    [JFR_SWITCHES] = {"context-switches", 11, UNIT_EVENTS, SOFTWARE(CONTEXT_SWITCHES)},
    {"page-faults", 101, UNIT_EVENTS, SOFTWARE(PAGE_FAULTS)},
    {"major-faults", 1, UNIT_EVENTS, SOFTWARE(PAGE_FAULTS_MAJ)},
    {"cycles", 10000019, UNIT_EVENTS, HARDWARE(CPU_CYCLES)},
    {"instructions", 10000019, UNIT_EVENTS, HARDWARE(INSTRUCTIONS)},
    {"cache-references", 1000003, UNIT_EVENTS, HARDWARE(CACHE_REFERENCES)},
    {"cache-misses", 100003, UNIT_EVENTS, HARDWARE(CACHE_MISSES)},
    {"branches", 10000019, UNIT_EVENTS, HARDWARE(BRANCH_INSTRUCTIONS)},
    {"branch-misses", 100003, UNIT_EVENTS, HARDWARE(BRANCH_MISSES)},
    {"L1-dcache-load-misses", 1000003, UNIT_EVENTS, LOAD_MISSES(L1D)},
    {"LLC-load-misses", 100003, UNIT_EVENTS, LOAD_MISSES(LL)},
    {"dTLB-load-misses", 100003, UNIT_EVENTS, LOAD_MISSES(DTLB)},
};

const char *const lock_classes[LOCK_CLASS_COUNT] = {
    "java/util/concurrent/locks/ReentrantLock$Sync",
    "java/util/concurrent/locks/ReentrantReadWriteLock$Sync",
    "java/util/concurrent/locks/StampedLock",
    "java/util/concurrent/Semaphore$Sync",
};

enum jfr_event event_named(const char *name, size_t length)
{
    enum jfr_event event = 0;
    while (event < JFR_EVENT_COUNT &&
           (strlen(event_name(event)) != length || strncmp(name, event_name(event), length) != 0))
        event++;
    return event;
}

struct event_list events_listed(unsigned events)
{
    struct event_list list = {"none"};
    for (int used = 0; events; events &= events - 1)
        used += sprintf(list.text + used, "%s%s",
                        !used                     ? ""
                        : (events & (events - 1)) ? ", "
                                                  : " and ",
                        event_name(__builtin_ctz(events)));
    return list;
}

/* The JVM's sampling points fall at random, so an object has one with the chance 1 - e^-x, where x
 * is its size in intervals. */
uint64_t allocation_weight(uint64_t size, uint64_t interval)
{
    return (uint64_t)(0.5 - (double)size / expm1(-(double)size / (double)interval));
}

/* By Newton's method. Sizes are multiples of 8, so the result is exact. */
uint64_t allocation_size(uint64_t weight, uint64_t interval)
{
    enum { STEPS = 5, ALIGNMENT = 8 };
    if (interval > INT32_MAX) /* no JVM takes that */
        return 0;
    if (weight <= interval || weight / 64 > interval)
        return weight;
    double ratio = (double)weight / (double)interval;
    double x = ratio < 2 ? 2 * (ratio - 1) : ratio;
    for (int i = 0; i < STEPS; i++) {
        double chance = -expm1(-x);
        x -= (x - ratio * chance) / (1 - ratio + ratio * chance);
    }
    return (uint64_t)(x * (double)interval / ALIGNMENT + 0.5) * ALIGNMENT;
}
