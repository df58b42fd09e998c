/* Rules from hand-written code, with no JVM. */
#include "unit.h"

#include "arch/lookahead.h"
#include "code.h"

#define R(number) sf_place_of(number)
#define SP R(SF_SP)
#define FP R(SF_FP)
#define LR R(SF_LR)
#define AT(place, offset) sf_place_load(sf_place_plus(place, offset))

enum { FRAME = 80 };

static sf_row row;

static sf_ahead look(sf_code_kind kind, sf_range range, size_t instruction)
{
    sf_code code = {.range = range,
                    .kind = kind,
                    .frame_size = kind == SF_CODE_COMPILED ? FRAME : 0,
                    .caller_sp_register = 21};
    sf_reader reader = reader_of(range);
    sf_ahead ahead = sf_look_ahead(&reader, &code, address_in(range, instruction), &row);
    return ahead;
}

#define assert_ahead(ahead, expected, caller_pc, caller_sp, caller_fp)                             \
    do {                                                                                           \
        assert_int_equal(ahead, expected);                                                         \
        assert_memory_equal(&row.rule, (&(sf_rule){caller_pc, caller_sp, caller_fp}),              \
                            sizeof row.rule);                                                      \
    } while (0)
#define assert_caller(ahead, ...) assert_ahead(ahead, SF_AHEAD_CALLER, __VA_ARGS__)

static void each_instruction_of_a_compiled_frame(void **state)
{
    (void)state;
    CODE(c2, "mflr 20; mr 21,1; stdu 1,-80(1); std 20,16(21);"
             "ld 31,96(1); mtlr 31; addi 1,1,80; tdlgt 1,12; blr");
    const sf_place pcs[] = {LR, R(20), R(20), R(20), AT(SP, 96), R(31), LR, LR, LR};
    for (size_t i = 0; i < sizeof pcs / sizeof *pcs; i++) {
        bool has_frame = i >= 3 && i <= 6;
        assert_caller(look(SF_CODE_COMPILED, c2, i), pcs[i], sf_place_plus(SP, has_frame * FRAME),
                      has_frame ? AT(SP, FRAME) : FP);
    }
}

static void code_that_was_given_up(void **state)
{
    (void)state;
    CODE(given_up, ".long 0; std 20,16(1); stdu 1,-80(1); bl .+64; .long 0");
    assert_caller(look(SF_CODE_COMPILED, given_up, 0), LR, SP, FP);
    assert_caller(look(SF_CODE_COMPILED, given_up, 4), AT(SP, FRAME + 16), sf_place_plus(SP, FRAME),
                  AT(SP, FRAME));
}

static void jumps_from_compiled_code_to_stubs(void **state)
{
    (void)state;
    CODE(unwind, "std 0,920(16); lis 0,1891; ori 0,0,1664; add 0,0,29; mtctr 0; bctr");
    CODE(poll, "std 12,848(16); lis 0,1891; ori 0,0,1664; add 0,0,29; mtctr 0; bctr");
    assert_caller(look(SF_CODE_COMPILED, unwind, 5), AT(SP, FRAME + 16), sf_place_plus(SP, FRAME),
                  AT(SP, FRAME));
    assert_caller(look(SF_CODE_COMPILED, poll, 5), AT(SP, 16), SP, FP);
}

static void frame_of_unknown_size_is_left_by_its_chain(void **state)
{
    (void)state;
    CODE(stub, "mflr 0; std 0,16(1); neg 3,3; stdux 1,1,3; bctrl;"
               "ld 1,0(1); ld 0,16(1); mtlr 0; blr");
    assert_caller(look(SF_CODE_STUB, stub, 0), LR, SP, FP);
    assert_caller(look(SF_CODE_STUB, stub, 4), AT(FP, 16), FP, AT(FP, 0));
    assert_int_equal(look(SF_CODE_LIBRARY, stub, 0), SF_AHEAD_NOTHING);
}

static void adapter_gives_the_sp_that_it_found(void **state)
{
    (void)state;
    CODE(c2i, "mtctr 23; mr 21,1; ld 12,0(1); stdu 12,-112(1); addi 15,1,96; bctr");
    assert_caller(look(SF_CODE_ADAPTERS, c2i, 0), LR, SP, FP);
    assert_caller(look(SF_CODE_ADAPTERS, c2i, 5), LR, R(21), FP);
}

static void interpreter_from_entry_to_return(void **state)
{
    (void)state;
    CODE(method, "mflr 12; ld 11,0(1); stdux 11,1,6; std 12,16(1); std 19,-104(1); stdux 1,1,7;"
                 "ld 11,0(1); ld 21,-32(11); ld 12,0(11); ld 0,16(11);"
                 "subf 11,1,21; stdux 12,1,11; mtlr 0; blr");
    const sf_code_kind kind = SF_CODE_INTERPRETER;
    assert_ahead(look(kind, method, 0), SF_AHEAD_METHOD_ENTRY, LR, R(21), FP);
    assert_ahead(look(kind, method, 3), SF_AHEAD_METHOD_ENTRY, R(12), R(21), FP);
    assert_ahead(look(kind, method, 5), SF_AHEAD_METHOD_ENTRY, AT(SP, 16), R(21), FP);
    assert_int_equal(look(kind, method, 6), SF_AHEAD_INTERPRETER_FRAME);
    assert_int_equal(row.rule.fp.bits, FP.bits);
    assert_caller(look(kind, method, 11), R(0), R(21), R(12));
}

static void return_to_a_handler_names_the_throwing_pc(void **state)
{
    (void)state;
    CODE(rethrow, "mr 4,31; mtlr 3; mr 3,17; blr");
    assert_caller(look(SF_CODE_INTERPRETER, rethrow, 0), R(31), SP, FP);
    assert_caller(look(SF_CODE_INTERPRETER, rethrow, 3), R(4), SP, FP);
}

static void way_out_of_a_preempted_thread_is_passed_over(void **state)
{
    (void)state;
    CODE(preempted, "ld 0,1528(16); cmpdi 0,0; beq 1f; mtlr 0; li 0,0; std 0,1528(16); blr;"
                    "1: lbz 12,0(14)");
    assert_int_equal(look(SF_CODE_INTERPRETER, preempted, 0), SF_AHEAD_INTERPRETER_FRAME);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_instruction_of_a_compiled_frame),
        cmocka_unit_test(code_that_was_given_up),
        cmocka_unit_test(jumps_from_compiled_code_to_stubs),
        cmocka_unit_test(frame_of_unknown_size_is_left_by_its_chain),
        cmocka_unit_test(adapter_gives_the_sp_that_it_found),
        cmocka_unit_test(interpreter_from_entry_to_return),
        cmocka_unit_test(return_to_a_handler_names_the_throwing_pc),
        cmocka_unit_test(way_out_of_a_preempted_thread_is_passed_over)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
