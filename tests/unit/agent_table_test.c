/* The agent's lock-free tables: when they are full, and when threads race to add one key. */
#include "unit.h"

#include <pthread.h>

#include "agent/table.h"

enum { THREADS = 4, KEYS = 100000 };

static void a_full_table_keeps_what_it_has(void **state)
{
    (void)state;
    struct arena arena;
    struct table table;
    assert_true(arena_create(&arena, 4096));
    assert_true(table_create(&table, &arena, 8));

    uint32_t added = 0;
    while (table_intern(&table, &added, sizeof added, added))
        added++;
    assert_in_range(added, 100, 4096 / sizeof(struct entry));
    assert_int_equal(table_find(&table, &added, sizeof added), 0);
    for (uint32_t key = 0; key < added; key++) {
        assert_int_equal(table_entry(&table, table_intern(&table, &key, sizeof key, 0))->value,
                         key);
        assert_int_equal(table_find(&table, &key, sizeof key - 1), 0);
    }
    arena_destroy(&arena);
}

static void *count_each_key(void *table)
{
    for (uint64_t key = 0; key < KEYS; key++)
        table_entry(table, table_intern(table, &key, sizeof key, 0))->value++;
    return NULL;
}

static void racing_threads_share_one_entry(void **state)
{
    (void)state;
    struct arena arena;
    struct table table;
    assert_true(arena_create(&arena, 16 << 20));
    assert_true(table_create(&table, &arena, 4096));

    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, count_each_key, &table), 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);

    for (uint64_t key = 0; key < KEYS; key++)
        assert_int_equal(table_entry(&table, table_find(&table, &key, sizeof key))->value, THREADS);
    arena_destroy(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_table_keeps_what_it_has),
        cmocka_unit_test(racing_threads_share_one_entry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
