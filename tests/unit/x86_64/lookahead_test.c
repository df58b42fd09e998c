/* Rules from hand-assembled code, with no JVM. */
#include "unit.h"

#include "arch/lookahead.h"

#define SP sf_place_of(SF_RSP)
#define FP sf_place_of(SF_RBP)
#define AT(place, offset) sf_place_load(sf_place_plus(place, offset))

static sf_row row;

static sf_ahead look(sf_code_kind kind, const char *bytes, size_t size, size_t start)
{
    sf_code code = {.range = {(uintptr_t)bytes, size}, .kind = kind};
    sf_reader reader = {0};
    sf_ahead ahead = sf_look_ahead(&reader, &code, code.range.begin + start, &row);
    sf_reader_close(&reader);
    return ahead;
}

#define LOOK(kind, bytes, start) look(kind, bytes, sizeof(bytes) - 1, start)

#define assert_rule(caller_pc, caller_sp, caller_fp)                                               \
    assert_memory_equal(&row.rule, (&(sf_rule){caller_pc, caller_sp, caller_fp}), sizeof row.rule)

static void each_instruction_of_a_frame(void **state)
{
    (void)state;
    static const char code[] = "\x55"             /*  0: push rbp */
                               "\x48\x83\xec\x20" /*  1: sub rsp, 32 */
                               "\x48\x83\xc4\x20" /*  5: add rsp, 32 */
                               "\x5d"             /*  9: pop rbp */
                               "\xc3";            /* 10: ret */
    static const int pushed[][2] = {{0, 0}, {1, 8}, {5, 40}, {9, 8}, {10, 0}};
    for (size_t i = 0; i < sizeof pushed / sizeof *pushed; i++) {
        int bytes = pushed[i][1];
        assert_int_equal(LOOK(SF_CODE_STUB, code, pushed[i][0]), SF_AHEAD_CALLER);
        assert_rule(AT(SP, bytes), sf_place_plus(SP, bytes + 8), bytes ? AT(SP, bytes - 8) : FP);
    }
}

static void stack_pointer_saved_on_the_stack(void **state)
{
    (void)state;
    static const char code[] = "\x48\x8b\x64\x24\x40" /* mov rsp, [rsp + 64] */
                               "\x5b\x5d"             /* pop rbx; pop rbp */
                               "\xc9\xc3";            /* leave; ret */
    assert_int_equal(LOOK(SF_CODE_STUB, code, 0), SF_AHEAD_CALLER);
    sf_place frame = AT(AT(SP, 64), 8);
    assert_rule(AT(frame, 8), sf_place_plus(frame, 16), AT(frame, 0));
}

static void leaves_loops_and_dead_ends(void **state)
{
    (void)state;
    static const char code[] = "\x74\x01"  /* 0: jz 3 */
                               "\xf4"      /* 2: hlt */
                               "\x74\x02"  /* 3: jz 7 */
                               "\xeb\xfc"  /* 5: jmp 3 */
                               "\x58\xc3"; /* 7: pop rax; ret */
    assert_int_equal(LOOK(SF_CODE_STUB, code, 0), SF_AHEAD_CALLER);
    assert_rule(AT(SP, 8), sf_place_plus(SP, 16), FP);
}

static void gives_up_on_code_that_never_returns(void **state)
{
    (void)state;
    assert_int_equal(LOOK(SF_CODE_STUB, "\xeb\xfe", 0), SF_AHEAD_NOTHING); /* jmp to itself */
    assert_int_equal(LOOK(SF_CODE_STUB, "\x90\x90", 0), SF_AHEAD_NOTHING); /* runs off its end */
}

static void trusts_no_call_in_a_library(void **state)
{
    (void)state;
    static const char code[] = "\xff\xd0\xc3"; /* call rax; ret, maybe of the next function */
    assert_int_equal(LOOK(SF_CODE_LIBRARY, code, 0), SF_AHEAD_NOTHING);
    assert_int_equal(LOOK(SF_CODE_STUB, code, 0), SF_AHEAD_CALLER);
}

static void interpreter_entry_and_exit(void **state)
{
    (void)state;
    static const char code[] = "\x58\x6a\x00\x50"     /*  0: pop rax; push 0; push rax */
                               "\x55\x48\x8b\xec"     /*  4: push rbp; mov rbp, rsp */
                               "\x41\x55"             /*  8: push r13 */
                               "\x48\x8b\x5d\xf8\xc9" /* 10: mov rbx, [rbp - 8]; leave */
                               "\x41\x5d\x48\x8b\xe3" /* 15: pop r13; mov rsp, rbx */
                               "\x41\xff\xe5";        /* 20: jmp r13 */
    assert_int_equal(LOOK(SF_CODE_INTERPRETER, code, 1), SF_AHEAD_METHOD_ENTRY);
    assert_rule(sf_place_of(SF_RAX), sf_place_of(SF_R13), FP);
    assert_int_equal(LOOK(SF_CODE_INTERPRETER, code, 8), SF_AHEAD_INTERPRETER_FRAME);
    assert_true(sf_place_equal(row.rule.fp, FP));
    assert_int_equal(LOOK(SF_CODE_INTERPRETER, code, 15), SF_AHEAD_CALLER);
    assert_rule(AT(SP, 0), sf_place_of(SF_RBX), FP);
}

static void tells_a_return_address(void **state)
{
    (void)state;
    static const char code[] = "\x90\x90\x90\x90\x90\x90\x90\x41\xff\xd2\x90"; /* call r10 */
    sf_reader reader = {0};
    assert_true(sf_follows_call(&reader, (uintptr_t)code + 10));
    assert_false(sf_follows_call(&reader, (uintptr_t)code + 11));
    sf_reader_close(&reader);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_instruction_of_a_frame),
        cmocka_unit_test(stack_pointer_saved_on_the_stack),
        cmocka_unit_test(leaves_loops_and_dead_ends),
        cmocka_unit_test(gives_up_on_code_that_never_returns),
        cmocka_unit_test(trusts_no_call_in_a_library),
        cmocka_unit_test(interpreter_entry_and_exit),
        cmocka_unit_test(tells_a_return_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
