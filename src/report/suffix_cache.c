/* The bytes are not compared again. With 64 bits, a false match is expected once in ten million
 * million recordings of 100 MB. */
#include "report/suffix_cache.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { MOST_ENTRIES = 1 << 18, FETCHED_ENTRIES = 5, DEEPEST = (1 << 15) - 1 };

bool suffix_cache_begin(struct suffix_cache *cache, size_t stack_count)
{
    size_t count = 16;
    while (count < 2 * stack_count && count < MOST_ENTRIES)
        count *= 2;
    *cache = (struct suffix_cache){calloc(count, sizeof *cache->entries), count - 1};
    return cache->entries != NULL;
}

void suffix_hash(const struct suffix_cache *cache, const uint8_t *start, const uint8_t *end,
                 uint64_t seed, struct suffix_hashes *hashes)
{
    size_t count = end > start ? (size_t)(end - start) / SUFFIX_BLOCK : 0;
    hashes->count = count = count < MOST_SUFFIX_BLOCKS ? count : MOST_SUFFIX_BLOCKS;
    for (size_t i = 0; i < count; i++) {
        end -= SUFFIX_BLOCK;
        hashes->of[i] = seed = XXH3_64bits_withSeed(end, SUFFIX_BLOCK, seed);
        if (count - i <= FETCHED_ENTRIES)
            __builtin_prefetch(&cache->entries[seed & cache->mask]);
    }
}

struct suffix suffix_find(const struct suffix_cache *cache, const struct suffix_hashes *hashes,
                          size_t *blocks)
{
    for (*blocks = hashes->count; *blocks > 0; --*blocks) {
        uint64_t hash = hashes->of[*blocks - 1];
        const struct suffix *entry = &cache->entries[hash & cache->mask];
        if (entry->hash == hash && entry->frame_count)
            return *entry;
    }
    return (struct suffix){0};
}

void suffix_remember(struct suffix_cache *cache, uint64_t hash, size_t frame_count,
                     struct stack_start start)
{
    if (start.depth <= DEEPEST)
        cache->entries[hash & cache->mask] = (struct suffix){
            hash, start.node, (uint16_t)frame_count, (uint16_t)start.depth, start.is_incomplete};
}
