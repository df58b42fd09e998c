/* Times as nanoseconds, and the CPU clocks of other threads. All of it is signal-safe. */
#ifndef SUREFOOT_COMMON_CLOCKS_H
#define SUREFOOT_COMMON_CLOCKS_H

#include <stdint.h>
#include <sys/types.h>
#include <time.h>

enum { NS_PER_MS = 1000000, NS_PER_SECOND = 1000000000 };

static inline uint64_t to_ns(struct timespec time)
{
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

static inline struct timespec from_ns(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND)};
}

/* 0 for the clock of a thread that has ended. */
static inline uint64_t clock_ns(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return to_ns(now);
}

/* A signal's handler ends it early. */
static inline void sleep_ns(uint64_t ns)
{
    struct timespec pause = from_ns(ns);
    nanosleep(&pause, NULL);
}

/* From 0 to just under `whole`. The clock's last digits are random enough, once they are mixed. */
static inline uint64_t part_drawn_from(uint64_t now_ns, uint64_t whole)
{
    const uint64_t golden = 0x9e3779b97f4a7c15;
    uint64_t bits = now_ns * golden;
    return ((bits ^ bits >> 32) * golden >> 8) % whole;
}

static inline uint64_t random_part_of(uint64_t whole)
{
    return part_drawn_from(clock_ns(CLOCK_MONOTONIC), whole);
}

/* The period of the kernel's tick, which is what moves the coarse clocks. */
static inline uint64_t tick_ns(void)
{
    struct timespec tick = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    return to_ns(tick);
}

/* The first two advance by a whole tick at each tick that finds the thread running. */
enum cpu_clock { CPU_ALL_TICKS, CPU_USER_TICKS, CPU_EXACT };

/* Linux's encoding. pthread_getcpuclockid() needs a pthread_t, and gives only the exact clock. */
static inline clockid_t thread_cpu_clock(pid_t tid, enum cpu_clock clock)
{
    enum { PER_THREAD = 4 };
    return (clockid_t)(~(unsigned)tid << 3 | PER_THREAD | clock);
}

#endif
