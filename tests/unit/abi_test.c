/* The binary interface. Clients that were built against JEP 435's prototype rely on its numbers. */
#include "unit.h"

#include <surefoot/profile.h>
#include <surefoot/surefoot.h>

#define assert_field(type, field, offset, size)                                                    \
    do {                                                                                           \
        assert_int_equal(offsetof(type, field), offset);                                           \
        assert_int_equal(sizeof(__typeof__(((type *)0)->field)), size);                            \
    } while (0)

static void trace_layout(void **state)
{
    (void)state;
    assert_int_equal(sizeof(ASGST_CallTrace), 32);
    assert_field(ASGST_CallTrace, num_frames, 0, 4);
    assert_field(ASGST_CallTrace, kind, 4, 1);
    assert_field(ASGST_CallTrace, state, 8, 4);
    assert_field(ASGST_CallTrace, frames, 16, 8);
    assert_field(ASGST_CallTrace, frame_info, 24, 8);
}

static void frame_layout(void **state)
{
    (void)state;
    assert_int_equal(sizeof(ASGST_CallFrame), 16);
    assert_field(ASGST_CallFrame, type, 0, 1);
    assert_field(ASGST_CallFrame, java_frame.type, 0, 1);
    assert_field(ASGST_CallFrame, java_frame.comp_level, 1, 1);
    assert_field(ASGST_CallFrame, java_frame.bci, 2, 2);
    assert_field(ASGST_CallFrame, java_frame.method_id, 8, 8);
    assert_field(ASGST_CallFrame, non_java_frame.type, 0, 1);
    assert_field(ASGST_CallFrame, non_java_frame.pc, 8, 8);
}

/* Clients compare these frames as bytes, so there must be no padding. */
static void native_frame_layout(void **state)
{
    (void)state;
    assert_int_equal(sizeof(surefoot_frame), 16);
    assert_field(surefoot_frame, type, 0, 1);
    assert_field(surefoot_frame, level, 1, 1);
    assert_field(surefoot_frame, bci, 2, 2);
    assert_field(surefoot_frame, stamp, 4, 4);
    assert_field(surefoot_frame, address, 8, 8);
}

static void error_codes_count_down_from_zero(void **state)
{
    (void)state;
    const int codes[] = {
        ASGST_NO_JAVA_FRAME,
        ASGST_NO_CLASS_LOAD,
        ASGST_GC_ACTIVE,
        ASGST_UNKNOWN_NOT_JAVA,
        ASGST_NOT_WALKABLE_NOT_JAVA,
        ASGST_UNKNOWN_JAVA,
        ASGST_NOT_WALKABLE_JAVA,
        ASGST_UNKNOWN_STATE,
        ASGST_THREAD_EXIT,
        ASGST_DEOPT,
        ASGST_THREAD_NOT_JAVA,
        ASGST_NO_THREAD,
        ASGST_UNSAFE_STATE,
        ASGST_WRONG_STATE,
        ASGST_WRONG_KIND,
    };
    for (size_t i = 0; i < sizeof codes / sizeof *codes; i++)
        assert_int_equal(-codes[i], i);
}

static void every_end_has_a_name_of_its_own(void **state)
{
    (void)state;
    for (surefoot_end end = SUREFOOT_END_ROOT; end <= SUREFOOT_END_CONTINUATION; end++)
        for (surefoot_end other = SUREFOOT_END_ROOT; other < end; other++)
            assert_string_not_equal(surefoot_end_name(end), surefoot_end_name(other));
    assert_non_null(surefoot_end_name((surefoot_end)1000));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trace_layout),
        cmocka_unit_test(frame_layout),
        cmocka_unit_test(native_frame_layout),
        cmocka_unit_test(error_codes_count_down_from_zero),
        cmocka_unit_test(every_end_has_a_name_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
