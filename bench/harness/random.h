/* A seeded generator that a signal handler may use. */
#ifndef RANDOM_H
#define RANDOM_H

#include <stdint.h>

/* The initial-exec model, because the default one may allocate on a thread's first use. */
#define HANDLER_LOCAL static __thread __attribute__((tls_model("initial-exec")))

/* SplitMix64, for which any state is a good seed. */
static inline uint64_t random_next(uint64_t *state)
{
    uint64_t x = *state += 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

#endif
