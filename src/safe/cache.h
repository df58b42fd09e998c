/* A fixed table of 64-byte lines that any thread or nested handler may read and write.
 *
 * Each key has two possible lines, and a new entry may evict any other. A line's version is odd
 * while it is written. Nobody waits: a reader that sees the version odd or changed has a miss, and
 * a writer that finds it odd skips its write. The stamp is for the user, to tell whether the thing
 * that the key names is still the same thing.
 *
 * tests/model/cache.pml checks this protocol, and a test holds its memory orders to these. */
#ifndef SF_SAFE_CACHE_H
#define SF_SAFE_CACHE_H

#include "arch/machine.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { SF_CACHE_BITS = 15, SF_CACHE_LINES = 1 << SF_CACHE_BITS, SF_PAYLOAD_WORDS = 6 };

typedef struct {
    _Atomic uint32_t version;
    _Atomic uint32_t stamp;
    _Atomic uint64_t key; /* 0 in a line never written */
    uint64_t payload[SF_PAYLOAD_WORDS];
} sf_cache;

/* Returns NULL if there is no memory. A cache is never freed. Not signal-safe. */
sf_cache *sf_cache_create(void);

/* Keys that differ only in their top byte get neighbouring lines, which the CPU fetches ahead. */
enum { SF_KEY_PART_SHIFT = 56 };

static inline size_t sf_cache_index(uint64_t key)
{
    uint64_t hash = (key << (64 - SF_KEY_PART_SHIFT)) * 0x9e3779b97f4a7c15U;
    return ((hash >> (64 - SF_CACHE_BITS)) + 2 * (key >> SF_KEY_PART_SHIFT)) % SF_CACHE_LINES;
}

/* The one line that can hold the key. */
static inline sf_cache *sf_cache_line(sf_cache *cache, uint64_t key)
{
    size_t index = sf_cache_index(key);
    return &cache[index ^ (atomic_load_explicit(&cache[index].key, memory_order_relaxed) != key)];
}

/* A line read in place. What is read from it counts only if sf_cache_is_hit says so afterwards. */
typedef struct {
    sf_cache *line;
    const void *payload;
    uint32_t version; /* one that the line cannot have, if it has another key or is being written */
    uint32_t stamp;
} sf_cache_view;

static inline sf_cache_view sf_cache_open(sf_cache *cache, uint64_t key)
{
    sf_cache *line = sf_cache_line(cache, key);
    uint32_t version = atomic_load_explicit(&line->version, memory_order_acquire);
    uint32_t is_other = atomic_load_explicit(&line->key, memory_order_relaxed) != key;
    return (sf_cache_view){line, line->payload, (version & ~1U) - is_other,
                           atomic_load_explicit(&line->stamp, memory_order_relaxed)};
}

static inline bool sf_cache_is_hit(sf_cache_view view)
{
    atomic_thread_fence(memory_order_acquire);
    return atomic_load_explicit(&view.line->version, memory_order_relaxed) == view.version;
}

/* On a hit, fills `stamp` and SF_PAYLOAD_WORDS words of `payload`. A miss spoils both. */
static inline bool sf_cache_get(sf_cache *cache, uint64_t key, uint32_t *stamp, void *payload)
{
    sf_cache_view view = sf_cache_open(cache, key);
    memcpy(payload, view.payload, sizeof view.line->payload);
    *stamp = view.stamp;
    return sf_cache_is_hit(view);
}

static inline void sf_cache_prefetch(sf_cache *cache, uint64_t key)
{
    sf_prefetch((uintptr_t)&cache[sf_cache_index(key)]);
}

void sf_cache_put(sf_cache *cache, uint64_t key, uint32_t stamp, const void *payload);

#endif
