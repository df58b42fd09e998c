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
    [JFR_CPU] = {"cpu", UNIT_SAMPLES, 0, SOFTWARE(CPU_CLOCK)},
    [JFR_WALL] = {.name = "wall", UNIT_SAMPLES},
    [JFR_ALLOC] = {.name = "alloc", UNIT_BYTES, 512 << 10},
    [JFR_LIVE] = {.name = "live", UNIT_BYTES, 512 << 10},
    [JFR_LOCK] = {.name = "lock", UNIT_NANOSECONDS, 100000},
    [JFR_SWITCHES] = {"context-switches", UNIT_EVENTS, 11, SOFTWARE(CONTEXT_SWITCHES)},
    {"page-faults", UNIT_EVENTS, 101, SOFTWARE(PAGE_FAULTS)},
    {"major-faults", UNIT_EVENTS, 1, SOFTWARE(PAGE_FAULTS_MAJ)},
    {"cycles", UNIT_EVENTS, 10000019, HARDWARE(CPU_CYCLES)},
    {"instructions", UNIT_EVENTS, 10000019, HARDWARE(INSTRUCTIONS)},
    {"cache-references", UNIT_EVENTS, 1000003, HARDWARE(CACHE_REFERENCES)},
    {"cache-misses", UNIT_EVENTS, 100003, HARDWARE(CACHE_MISSES)},
    {"branches", UNIT_EVENTS, 10000019, HARDWARE(BRANCH_INSTRUCTIONS)},
    {"branch-misses", UNIT_EVENTS, 100003, HARDWARE(BRANCH_MISSES)},
    {"L1-dcache-load-misses", UNIT_EVENTS, 1000003, LOAD_MISSES(L1D)},
    {"LLC-load-misses", UNIT_EVENTS, 100003, LOAD_MISSES(LL)},
    {"dTLB-load-misses", UNIT_EVENTS, 100003, LOAD_MISSES(DTLB)},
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
