#include "unit.h"

#include "agent/tick_trial.h"
#include "common/clocks.h"

/* A thread runs for 100 ticks' worth of time. */
static bool suffice(int64_t ticks_seen, int64_t switches)
{
    int64_t tick = (int64_t)tick_ns();
    struct thread_usage before = {7 * tick, 9000 * tick, 50};
    struct thread_usage after = {before.exact_ns + 100 * tick, before.ticks_ns + ticks_seen * tick,
                                 before.switches + switches};
    return ticks_have_sufficed(before, after);
}

static void ticks_must_agree_with_the_clock(void **state)
{
    (void)state;
    assert_true(suffice(80, 1000) && suffice(120, 1000));
    assert_false(suffice(0, 1000) || suffice(70, 1000) || suffice(130, 1000));
}

/* Longer bursts can begin in step with the ticks and still get their right number. */
static void bursts_must_be_far_shorter_than_a_tick(void **state)
{
    (void)state;
    assert_false(suffice(100, 0) || suffice(100, 50) || suffice(100, 400));
}

static void thread_that_has_ended_fails(void **state)
{
    (void)state;
    assert_false(
        ticks_have_sufficed((struct thread_usage){5000, 5000, 0}, (struct thread_usage){0}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(ticks_must_agree_with_the_clock),
                                       cmocka_unit_test(bursts_must_be_far_shorter_than_a_tick),
                                       cmocka_unit_test(thread_that_has_ended_fails)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
