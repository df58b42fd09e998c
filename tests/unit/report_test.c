/* The profile model, through its two writers. */
#include "unit.h"

#include <stdlib.h>
#include <string.h>

#include "report/collapsed.h"
#include "report/text.h"

static int make_profile(void **state)
{
    *state = profile_new();
    return *state == NULL;
}

static int free_profile(void **state)
{
    profile_free(*state);
    return 0;
}

/* `frames` are parted by ';'. Those with a '.' are Java's. */
static void add(struct profile *profile, const char *frames, unsigned state, uint64_t samples)
{
    uint32_t list[8];
    size_t depth = 0;
    char *copy = strdup(frames);
    for (char *rest = copy; rest;) {
        const char *name = strsep(&rest, ";");
        list[depth++] =
            (strchr(name, '.') ? profile_java_frame(profile, name) : profile_frame(profile, name))
                ->index;
    }
    free(copy);
    profile_count(profile, profile_stack(profile, (struct stack_start){0}, list, depth),
                  profile_thread(profile, "main", ""), state, samples);
}

static void assert_written(bool (*write)(const struct profile *, FILE *),
                           const struct profile *profile, const char *expected)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    assert_true(write(profile, out));
    fclose(out);
    assert_string_equal(text, expected);
    free(text);
}

static void equal_stacks_merge_and_come_out_sorted(void **state)
{
    add(*state, "b;operator new", JFR_RUNNING, 2);
    add(*state, "a;c", JFR_RUNNING, 1);
    add(*state, "a", JFR_RUNNING, 4);
    add(*state, "b;operator new", JFR_RUNNING, 3);
    assert_written(collapsed_write, *state, "a 4\na;c 1\nb;operator new 5\n");
}

static void text_counts_recursion_once_and_owns_up(void **state)
{
    add(*state, "main;f;f;g", JFR_RUNNING, 10);
    add(*state, "main;f", JFR_RUNNING, 6);
    add(*state, "[incomplete: bad frame];g", JFR_RUNNING, 3);
    add(*state, "[incomplete: memory limit]", JFR_RUNNING, 1);
    struct profile_facts jvm = {.interval_ns = 1000000,
                                .tick_ns = 4000000,
                                .jvms = 1,
                                .cpu_ns = 15000000,
                                .walks = 4,
                                .walk_ns = 10000,
                                .perf_threads = 2,
                                .timer_threads = 3};
    profile_add_facts(*state, &jvm);
    jvm.unsampled_threads = jvm.samples_over_memory_limit = 1;
    profile_add_facts(*state, &jvm);
    assert_written(text_write, *state,
                   "Samples:    20 of 1 ms, covering 0.02 s of the 0.03 s of CPU time of 2 JVMs\n"
                   "Threads:    4 by perf cpu-clock, 6 by CPU timers, which fire at most every "
                   "4 ms: a walk stands for about 4 samples\n"
                   "            1 not sampled: the kernel refused a timer or a perf event; raise "
                   "ulimit -i and -n\n"
                   "Walks:      8, mean walk time 2.50 us\n"
                   "Incomplete: 20.00% of the samples\n"
                   "            5.00% [incomplete: memory limit]\n"
                   "            15.00% [incomplete: bad frame]\n"
                   "Dropped:    the stacks of 1 samples did not fit; raise memlimit\n"
                   "\n"
                   "   self   total  samples  method\n"
                   "  65.0%   65.0%       13  g\n"
                   "  30.0%   80.0%        6  f\n"
                   "   0.0%   80.0%        0  main\n");
}

#define INLINING(share)                                                                            \
    "Inlining:   " share " of the samples are in code compiled before the attach, so their "       \
    "inlined\n            callees are unknown; record with --recompile to resolve them\n"

static void unknown_callees_count_for_the_compiled_method(void **state)
{
    profile_admit_interval(*state, 100000000);
    add(*state, "A.main;A.hot;[inlined callees unknown]", JFR_RUNNING, 5);
    add(*state, "A.main;A.hot", JFR_RUNNING, 1);
    add(*state, "A.main;A.hot;[inlined callees unknown];page_fault_[k]", JFR_RUNNING, 1);
    add(*state, "A.main;A.exact", JFR_RUNNING, 3);
    assert_written(text_write, *state,
                   "Samples:    10 of 100 ms, covering 1.00 s of CPU time\n"
                   "Incomplete: 0.00% of the samples\n" INLINING(
                       "60.00%") "\n"
                                 "   self   total  samples  method\n"
                                 "  60.0%   70.0%        6  A.hot [inlined callees unknown]\n"
                                 "  30.0%   30.0%        3  A.exact\n"
                                 "  10.0%   10.0%        1  page_fault_[k]\n"
                                 "   0.0%  100.0%        0  A.main\n");
}

static void wall_time_goes_to_the_method_that_chose_to_wait(void **state)
{
    struct profile *profile = *state;
    profile->event = JFR_WALL;
    profile_admit_interval(profile, 100000000);
    add(profile, "A.main;A.nap;java.lang.Thread.sleep;futex", JFR_SLEEPING, 5);
    add(profile, "A.main;A.hot;[inlined callees unknown]", JFR_RUNNING, 3);
    add(profile, "start_thread;poll", JFR_WAITING_IN_NATIVE, 2);
    assert_written(
        text_write_summary, profile,
        "Wall:       10 samples of 100 ms, covering 1.00 thread-seconds\n"
        "States:      30.0%      0.30 s  running\n"
        "             20.0%      0.20 s  in native wait\n"
        "             50.0%      0.50 s  sleeping\n"
        "Incomplete: 0.00% of the samples\n" INLINING(
            "30.00%") "\n"
                      "   self   total   seconds  mostly           method that runs or waits\n"
                      "  50.0%   50.0%      0.50  sleeping         A.nap\n"
                      "  30.0%   30.0%      0.30  running          A.hot [inlined callees "
                      "unknown]\n"
                      "  20.0%   20.0%      0.20  in native wait   [no Java frame]\n"
                      "\n"
                      "  share   running   seconds  mostly           thread\n"
                      " 100.0%      0.30      1.00  sleeping         main\n");
}

#define WITH_PROFILE(test) cmocka_unit_test_setup_teardown(test, make_profile, free_profile)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROFILE(equal_stacks_merge_and_come_out_sorted),
        WITH_PROFILE(text_counts_recursion_once_and_owns_up),
        WITH_PROFILE(unknown_callees_count_for_the_compiled_method),
        WITH_PROFILE(wall_time_goes_to_the_method_that_chose_to_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
