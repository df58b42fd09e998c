/* The profile model, through its collapsed reader and its two writers. */
#include "unit.h"

#include <errno.h>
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

static bool read_text(struct profile *profile, const char *text)
{
    FILE *in = fmemopen((char *)text, strlen(text), "r");
    bool ok = collapsed_read(profile, in);
    fclose(in);
    return ok;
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
    assert_true(read_text(*state, "b;operator new 2\na;c 1\na 4\nb;operator new 3\n"));
    assert_written(collapsed_write, *state, "a 4\na;c 1\nb;operator new 5\n");
}

static void malformed_lines_are_refused(void **state)
{
    static const char *const lines[] = {"a;b\n", "a;b -1\n", "a;b 1x\n", " 1\n", "a;b 12"};
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        assert_false(read_text(*state, lines[i]));
        assert_int_equal(errno, EBADMSG);
    }
    assert_written(collapsed_write, *state, "");
}

static void text_counts_recursion_once_and_owns_up(void **state)
{
    assert_true(read_text(*state, "main;f;f;g 10\nmain;f 6\n[incomplete: bad frame];g 3\n"
                                  "[incomplete: memory limit] 1\n"));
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
                   "            1 not sampled: the kernel refused a timer; raise ulimit -i\n"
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

#define WITH_PROFILE(test) cmocka_unit_test_setup_teardown(test, make_profile, free_profile)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROFILE(equal_stacks_merge_and_come_out_sorted),
        WITH_PROFILE(malformed_lines_are_refused),
        WITH_PROFILE(text_counts_recursion_once_and_owns_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
