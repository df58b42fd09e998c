#include "agent/waits.h"

#include <libiberty/hashtab.h>
#include <pthread.h>
#include <stdlib.h>

enum { SHARDS = 64, CACHE_LINE = 64 };

struct java_wait {
    int64_t java_id;
    uint64_t start_ns;
};

/* All zeros is a free mutex, in glibc and in musl. */
static struct shard {
    _Alignas(CACHE_LINE) pthread_mutex_t lock;
    htab_t waits;
} shards[SHARDS];

static hashval_t hash_wait(const void *wait)
{
    return (hashval_t)(((const struct java_wait *)wait)->java_id / SHARDS);
}

static int waits_are_equal(const void *left, const void *right)
{
    return ((const struct java_wait *)left)->java_id == ((const struct java_wait *)right)->java_id;
}

static struct shard *lock_shard(int64_t java_id)
{
    struct shard *shard = &shards[(uint64_t)java_id % SHARDS];
    pthread_mutex_lock(&shard->lock);
    return shard;
}

void waits_note(int64_t java_id, uint64_t start_ns)
{
    struct java_wait *wait = malloc(sizeof *wait);
    if (!wait)
        return;
    *wait = (struct java_wait){java_id, start_ns};
    struct shard *shard = lock_shard(java_id);
    if (!shard->waits)
        shard->waits = htab_create_alloc(0, hash_wait, waits_are_equal, free, calloc, free);
    void **slot = shard->waits ? htab_find_slot(shard->waits, wait, INSERT) : NULL;
    void *spare = slot ? *slot : wait;
    if (slot)
        *slot = wait;
    pthread_mutex_unlock(&shard->lock);
    free(spare);
}

uint64_t waits_take(int64_t java_id)
{
    struct shard *shard = lock_shard(java_id);
    void **slot = shard->waits
                      ? htab_find_slot(shard->waits, &(struct java_wait){java_id, 0}, NO_INSERT)
                      : NULL;
    uint64_t start_ns = slot ? ((const struct java_wait *)*slot)->start_ns : 0;
    if (slot)
        htab_clear_slot(shard->waits, slot);
    pthread_mutex_unlock(&shard->lock);
    return start_ns;
}

void waits_clear(void)
{
    for (int64_t i = 0; i < SHARDS; i++) {
        struct shard *shard = lock_shard(i);
        if (shard->waits)
            htab_delete(shard->waits);
        shard->waits = NULL;
        pthread_mutex_unlock(&shard->lock);
    }
}
