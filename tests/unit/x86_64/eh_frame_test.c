/* Rules from this program's own .eh_frame, for functions whose tables are written out here. */
#include "unit.h"

#include "native/eh_frame.h"
#include "native/module.h"

#include <signal.h>

#define SP sf_place_of(SF_RSP)
#define FP sf_place_of(SF_RBP)
#define AT(place, offset) sf_place_load(sf_place_plus(place, offset))

/* Each nop has its own row. None of this runs. */
extern const char rows[], like_a_plt[], outermost[], without_table[];
__asm__(".pushsection .text\n"
        "rows: .cfi_startproc\n"
        "  nop; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16\n"
        "  nop; .cfi_def_cfa_register rbp; .cfi_offset r13, -24; .cfi_remember_state\n"
        "  nop; .cfi_def_cfa rsp, 8; .cfi_restore rbp\n"
        "  nop; .cfi_restore_state\n"
        /* A realigned frame: CFA = [rbp - 8], and rbp is saved at rbp. */
        "  nop; .cfi_escape 0x0f, 3, 0x76, 0x78, 0x06; .cfi_escape 0x10, 6, 2, 0x76, 0\n"
        "  nop; .cfi_endproc\n"
        /* CFA = rsp + 8 + ((rip & 15) >= 11) << 3 */
        ".balign 16; like_a_plt: .cfi_startproc\n"
        "  .cfi_escape 0x0f, 11, 0x77, 8, 0x80, 0, 0x3f, 0x1a, 0x3b, 0x2a, 0x33, 0x24, 0x22\n"
        "  .skip 16; .cfi_endproc\n"
        "outermost: .cfi_startproc; .cfi_undefined rip; nop; .cfi_endproc\n"
        "without_table: nop\n"
        ".popsection\n");

static sf_row row;
static sf_range stretch;

static sf_unwind find(const void *pc)
{
    sf_reader reader = {0};
    sf_module module;
    assert_true(sf_module_find(&reader, (uintptr_t)pc, &module));
    sf_unwind found = sf_eh_frame_rule(&reader, module.eh_frame_hdr, (uintptr_t)pc, &row, &stretch);
    sf_reader_close(&reader);
    return found;
}

static void check(const char *pc, sf_place cfa, sf_place fp)
{
    assert_int_equal(find(pc), SF_UNWIND_CALLER);
    assert_memory_equal(&row.rule, (&(sf_rule){AT(cfa, -8), cfa, fp}), sizeof row.rule);
}

static void each_row(void **state)
{
    (void)state;
    check(rows, sf_place_plus(SP, 8), FP);
    check(rows + 1, sf_place_plus(SP, 16), AT(SP, 0));
    check(rows + 2, sf_place_plus(FP, 16), AT(FP, 0));
    assert_true(sf_place_equal(row.kept[0], AT(FP, -8)));
    check(rows + 3, sf_place_plus(SP, 8), FP);
    check(rows + 4, sf_place_plus(FP, 16), AT(FP, 0));
    check(rows + 5, AT(FP, -8), AT(FP, 0));
    check(like_a_plt + 10, sf_place_plus(SP, 8), FP);
    check(like_a_plt + 11, sf_place_plus(SP, 16), FP);
}

static void stretch_of_a_row(void **state)
{
    (void)state;
    find(rows + 1);
    assert_memory_equal(&stretch, (&(sf_range){(uintptr_t)rows + 1, 1}), sizeof stretch);
    find(like_a_plt + 3);
    assert_int_equal(stretch.size, 0);
}

/* Real code, with rows that are remembered and restored. */
static void row_holds_throughout_its_stretch(void **state)
{
    (void)state;
    enum { BYTES = 20000 };
    size_t shared = 0;
    sf_range earlier = {0};
    sf_row earlier_row;
    for (const char *pc = (const char *)_cmocka_run_group_tests; shared < BYTES / 4; pc--) {
        assert_true((const char *)_cmocka_run_group_tests - pc < BYTES);
        bool is_found = find(pc) == SF_UNWIND_CALLER;
        if (sf_range_has(earlier, (uintptr_t)pc)) {
            assert_true(is_found);
            assert_memory_equal(&row, &earlier_row, sizeof row);
            assert_memory_equal(&stretch, &earlier, sizeof stretch);
            shared++;
        }
        earlier = is_found ? stretch : (sf_range){0};
        earlier_row = row;
    }
}

static void code_with_no_caller(void **state)
{
    (void)state;
    assert_int_equal(find(outermost), SF_UNWIND_OUTERMOST);
    assert_int_equal(find(without_table), SF_UNWIND_NOTHING);
}

static void signal_trampoline(void **state)
{
    (void)state;
    skip_if_libc_has_no_unwind_table();
    struct sigaction action;
    signal(SIGUSR1, SIG_IGN);
    sigaction(SIGUSR1, NULL, &action);
    assert_int_equal(find((const char *)action.sa_restorer - 1), SF_UNWIND_SIGNAL);
}

static void data_is_in_no_module(void **state)
{
    (void)state;
    sf_reader reader = {0};
    sf_module module;
    assert_false(sf_module_find(&reader, (uintptr_t)&row, &module));
    assert_false(sf_module_find(&reader, (uintptr_t)&reader, &module));
    sf_reader_close(&reader);
}

int main(void)
{
    sf_modules_init(NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_row),
        cmocka_unit_test(stretch_of_a_row),
        cmocka_unit_test(row_holds_throughout_its_stretch),
        cmocka_unit_test(code_with_no_caller),
        cmocka_unit_test(signal_trampoline),
        cmocka_unit_test(data_is_in_no_module),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
