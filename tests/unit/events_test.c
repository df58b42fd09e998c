#include "unit.h"

#include <string.h>

#include "common/events.h"

static void size_comes_back_from_weight(void **state)
{
    (void)state;
    for (uint64_t interval = 1 << 10; interval <= 1 << 30; interval *= 4)
        for (uint64_t size = 16; size < 1UL << 34; size += 8 + size / 56 * 8)
            assert_int_equal(allocation_size(allocation_weight(size, interval), interval), size);
}

static void weight_is_size_over_chance(void **state)
{
    (void)state;
    assert_int_equal(allocation_weight(16, 1 << 19), (1 << 19) + 8);
    assert_int_equal(allocation_weight(1000000, 1000000), 1581977);
    assert_int_equal(allocation_weight(1 << 30, 1 << 19), 1 << 30);
}

static void each_event_is_found_by_its_name(void **state)
{
    (void)state;
    for (enum jfr_event event = 0; event < JFR_EVENT_COUNT; event++)
        assert_int_equal(event_named(event_name(event), strlen(event_name(event))), event);
    assert_int_equal(event_named("cache", 5), JFR_EVENT_COUNT);
    assert_string_equal(events_listed(1 << JFR_CPU | 1 << JFR_LIVE | 1 << JFR_LOCK).text,
                        "cpu, live and lock");
    assert_true(strlen(events_listed(ALL_EVENTS).text) < sizeof(struct event_list));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(size_comes_back_from_weight),
                                       cmocka_unit_test(weight_is_size_over_chance),
                                       cmocka_unit_test(each_event_is_found_by_its_name)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
