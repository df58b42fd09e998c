#include "safe/cache.h"

#include "safe/hints.h"

#include <sys/mman.h>

sf_cache *sf_cache_create(void)
{
    /* Aligned to its size, the table is one huge page and costs one TLB entry. */
    const size_t size = SF_CACHE_LINES * sizeof(sf_cache);
    char *memory = mmap(NULL, 2 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    char *aligned = memory + (size - (uintptr_t)memory % size) % size;
    madvise(aligned, size, MADV_HUGEPAGE);
    return (sf_cache *)aligned;
}

/* The line that has this key, else an empty one, else each of the two in turn. */
static sf_cache *choose_line(sf_cache *cache, uint64_t key)
{
    size_t index = sf_cache_index(key);
    sf_cache *first = &cache[index];
    sf_cache *second = &cache[index ^ 1];
    uint64_t first_key = atomic_load_explicit(&first->key, memory_order_relaxed);
    uint64_t second_key = atomic_load_explicit(&second->key, memory_order_relaxed);
    if (first_key == key || first_key == 0)
        return first;
    if (second_key == key || second_key == 0)
        return second;
    uint32_t versions = atomic_load_explicit(&first->version, memory_order_relaxed) +
                        atomic_load_explicit(&second->version, memory_order_relaxed);
    return versions / 2 % 2 ? second : first;
}

SF_HOT SF_OWN_FRAME void sf_cache_put(sf_cache *cache, uint64_t key, uint32_t stamp,
                                      const void *payload)
{
    sf_cache *line = choose_line(cache, key);
    uint32_t version = atomic_load_explicit(&line->version, memory_order_relaxed);
    if (version % 2 ||
        !atomic_compare_exchange_strong_explicit(&line->version, &version, version + 1,
                                                 memory_order_acquire, memory_order_relaxed))
        return;
    atomic_thread_fence(memory_order_release);
    atomic_store_explicit(&line->key, key, memory_order_relaxed);
    atomic_store_explicit(&line->stamp, stamp, memory_order_relaxed);
    memcpy(line->payload, payload, sizeof line->payload);
    atomic_store_explicit(&line->version, version + 2, memory_order_release);
}
