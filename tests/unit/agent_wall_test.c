/* Wall samples of a thread that never runs, and whose first walks fail. */
#include "unit.h"

#include <limits.h>
#include <time.h>

#include "agent/contents.h"
#include "agent/wall.h"

enum { TICKS = 1000 };

static unsigned walks, failures;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*): the linker's names for stand-ins */
surefoot_end __wrap_surefoot_walk_thread(surefoot_stack *stack, surefoot_thread thread,
                                         unsigned options);
int __wrap_clock_gettime(clockid_t clock, struct timespec *time);

surefoot_end __wrap_surefoot_walk_thread(surefoot_stack *stack, surefoot_thread thread,
                                         unsigned options)
{
    (void)thread;
    (void)options;
    stack->frames[0] = (surefoot_frame){.type = SUREFOOT_FRAME_GAP};
    stack->count = 1;
    return walks++ < failures ? SUREFOOT_END_BAD_FRAME : SUREFOOT_END_ROOT;
}

int __wrap_clock_gettime(clockid_t clock, struct timespec *time)
{
    (void)clock;
    *time = (struct timespec){.tv_nsec = 1};
    return 0;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl*) */

/* Returns whether the ticks go to a whole stack. */
static bool rest_after(unsigned failed_walks)
{
    walks = 0;
    failures = failed_walks;
    struct recorder recorder = {0};
    assert_true(recorder_create(&recorder, 1 << 22, 16));
    struct thread thread = {.tid = 1, .tag = thread.tags, .is_selected = true};
    struct roster threads = {&(struct roster_entry){.thread = &thread}, 1, 1};
    for (uint64_t tick = 1; tick <= TICKS; tick++)
        wall_sample(&recorder, threads, (struct wall_tick){1000000, tick});
    assert_int_equal(thread.rest.batch.amount, TICKS);
    bool is_whole =
        !stack_in(recorder.recording.generations, thread.rest.batch.stack).why_incomplete;
    recorder_destroy(&recorder);
    return is_whole;
}

static void a_whole_stack_is_walked_once(void **state)
{
    (void)state;
    assert_true(rest_after(0));
    assert_int_equal(walks, 1);
}

static void a_later_walk_replaces_failed_ones(void **state)
{
    (void)state;
    assert_true(rest_after(3));
    assert_int_equal(walks, 4);
}

static void walks_that_always_fail_become_rare(void **state)
{
    (void)state;
    assert_false(rest_after(UINT_MAX));
    assert_int_equal(walks, 10); /* at ticks 1, 2, 4 and so on to 512 */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_whole_stack_is_walked_once),
        cmocka_unit_test(a_later_walk_replaces_failed_ones),
        cmocka_unit_test(walks_that_always_fail_become_rare),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
