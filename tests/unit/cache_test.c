/* The cache never hands out a torn or foreign entry, however its lines are fought over. */
#include "unit.h"

#include "safe/cache.h"

#include <pthread.h>

enum { RIVALS = 5, THREADS = 3, ROUNDS = 1000000 };

static sf_cache *cache;
static uint64_t rivals[RIVALS]; /* keys that share their two lines */
static atomic_ulong hits, torn;

static void *fight(void *first)
{
    for (uint32_t round = (uint32_t)(uintptr_t)first; round < ROUNDS; round++) {
        uint64_t key = rivals[round / 3 % RIVALS];
        uint64_t payload[SF_PAYLOAD_WORDS];
        for (int i = 0; i < SF_PAYLOAD_WORDS; i++)
            payload[i] = key + round;
        sf_cache_put(cache, key, round, payload);
        uint32_t stamp;
        if (!sf_cache_get(cache, key, &stamp, payload))
            continue;
        hits++;
        for (int i = 0; i < SF_PAYLOAD_WORDS; i++)
            torn += payload[i] != key + stamp;
    }
    return NULL;
}

static void entries_stay_whole(void **state)
{
    (void)state;
    cache = sf_cache_create();
    for (uint64_t key = 1, found = 0; found < RIVALS; key++)
        if (sf_cache_index(key) == sf_cache_index(1))
            rivals[found++] = key;
    pthread_t threads[THREADS];
    for (uintptr_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, fight, (void *)i);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(torn, 0);
    assert_true(hits > ROUNDS / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(entries_stay_whole)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
