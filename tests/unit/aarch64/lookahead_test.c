/* Rules for HotSpot's idioms and for libraries, from code that is written out here and never run.
 */
#include "unit.h"

#include "arch/lookahead.h"
#include "native/eh_frame.h"
#include "native/module.h"

#define SP sf_place_of(SF_SP)
#define FP sf_place_of(SF_FP)
#define LR sf_place_of(SF_LR)
#define AT(place, offset) sf_place_load(sf_place_plus(place, offset))

#define CODE(name, text)                                                                           \
    extern __attribute__((visibility("hidden"))) const uint32_t name[], name##_end[];              \
    __asm__(".pushsection .text\n.balign 4\n" #name ": " text "\n" #name "_end:\n.popsection\n")

static sf_row row;

static sf_ahead look(sf_code_kind kind, const uint32_t *begin, const uint32_t *end, size_t start)
{
    sf_code code = {.range = {(uintptr_t)begin, (uintptr_t)end - (uintptr_t)begin},
                    .kind = kind,
                    .caller_sp_register = 13};
    sf_reader reader = {.window = {code.range.begin - 64, code.range.size + 128}};
    return sf_look_ahead(&reader, &code, (uintptr_t)(begin + start), &row);
}

#define LOOK(kind, name, start) look(kind, name, name##_end, start)

#define assert_rule(caller_pc, caller_sp, caller_fp)                                               \
    assert_memory_equal(&row.rule, (&(sf_rule){caller_pc, caller_sp, caller_fp}), sizeof row.rule)

CODE(small_frame, "sub sp, sp, #48; stp x29, x30, [sp, #32]; blr x8\n"
                  "ldp x29, x30, [sp, #32]; add sp, sp, #48; ret");

static void the_return_address_moves_from_lr_to_the_stack_and_back(void **state)
{
    (void)state;
    static const int taken[] = {0, 48, 48, 48, 48, 0};
    for (size_t i = 0; i < sizeof taken / sizeof *taken; i++) {
        bool is_saved = i == 2 || i == 3;
        assert_int_equal(LOOK(SF_CODE_STUB, small_frame, i), SF_AHEAD_CALLER);
        assert_rule(is_saved ? AT(SP, 40) : LR, sf_place_plus(SP, taken[i]),
                    is_saved ? AT(SP, 32) : FP);
    }
}

/* The vDSO is followed as a stub is. */
static void trusts_no_call_in_a_library(void **state)
{
    (void)state;
    assert_int_equal(LOOK(SF_CODE_LIBRARY, small_frame, 2), SF_AHEAD_NOTHING);
    assert_int_equal(LOOK(SF_CODE_LIBRARY, small_frame, 3), SF_AHEAD_CALLER);
}

CODE(large_frame,
     "mov x8, #0x2340; movk x8, #1, lsl #16; add sp, sp, x8; ldp x29, x30, [sp], #16; ret");
CODE(saved_vectors, "mov x8, #-32; st1 {v0.1d - v3.1d}, [sp], x8\n"
                    "ld1 {v0.2d - v1.2d}, [sp], #32; ld1 {v0.1d - v3.1d}, [sp], #32; ret");

static void sizes_in_registers_are_found_from_within_their_sequence(void **state)
{
    (void)state;
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(LOOK(SF_CODE_STUB, large_frame, i), SF_AHEAD_CALLER);
        assert_rule(AT(SP, 0x12348), sf_place_plus(SP, 0x12350), AT(SP, 0x12340));
    }
    assert_int_equal(LOOK(SF_CODE_STUB, saved_vectors, 1), SF_AHEAD_CALLER);
    assert_rule(LR, sf_place_plus(SP, 32), FP);
}

CODE(cases, "adr x9, 1f; sub x9, x9, x8, lsl #2; br x9; nop; 1: add sp, sp, #16; ret");
CODE(call_by_jump, "adr x30, 1f; b . + 4096; 1: ldp x29, x30, [sp], #16; ret");

static void jumps_that_come_back_are_no_tail_calls(void **state)
{
    (void)state;
    assert_int_equal(LOOK(SF_CODE_COMPILED, cases, 2), SF_AHEAD_CALLER);
    assert_rule(LR, sf_place_plus(SP, 16), FP);
    assert_int_equal(LOOK(SF_CODE_COMPILED, call_by_jump, 1), SF_AHEAD_CALLER);
    assert_rule(AT(SP, 8), sf_place_plus(SP, 16), AT(SP, 0));
}

CODE(method,
     "and sp, x20, #-16; stp x29, x30, [sp, #80]; add x29, sp, #80; stp xzr, x13, [sp, #64]\n"
     "ldur x20, [x29, #-8]; mov sp, x29; ldp x29, x30, [sp], #16; and sp, x20, #-16; ret");
CODE(frameless, "mov sp, x13; mov x19, x30; blr x8; br x19");

static void interpreter_entry_and_exit(void **state)
{
    (void)state;
    assert_int_equal(LOOK(SF_CODE_INTERPRETER, method, 0), SF_AHEAD_METHOD_ENTRY);
    assert_rule(LR, sf_place_of(13), FP);
    assert_int_equal(LOOK(SF_CODE_INTERPRETER, method, 3), SF_AHEAD_METHOD_ENTRY);
    assert_rule(AT(FP, 8), sf_place_of(13), AT(FP, 0));
    assert_int_equal(LOOK(SF_CODE_INTERPRETER, method, 4), SF_AHEAD_INTERPRETER_FRAME);
    assert_int_equal(LOOK(SF_CODE_INTERPRETER, method, 5), SF_AHEAD_CALLER);
    assert_rule(AT(FP, 8), sf_place_of(20), AT(FP, 0));
    assert_int_equal(LOOK(SF_CODE_INTERPRETER, frameless, 3), SF_AHEAD_CALLER);
    assert_rule(sf_place_of(19), SP, FP);
}

CODE(signed_frame, ".cfi_startproc; hint #25; .cfi_negate_ra_state\n" /* paciasp */
                   "stp x29, x30, [sp, #-32]!; .cfi_def_cfa_offset 32; .cfi_offset x29, -32\n"
                   ".cfi_offset x30, -24; .cfi_offset x22, -16; nop; .cfi_endproc");

static void find_row(const uint32_t *pc)
{
    sf_reader reader = {.window = {4096, UINTPTR_MAX - 4096}};
    sf_module module;
    assert_true(sf_module_find(&reader, (uintptr_t)pc, &module));
    assert_int_equal(
        sf_eh_frame_rule(&reader, module.eh_frame_hdr, (uintptr_t)pc, &row, &(sf_range){0}),
        SF_UNWIND_CALLER);
}

static void tables_begin_with_lr_and_may_sign_it(void **state)
{
    (void)state;
    find_row(signed_frame + 1);
    assert_rule(LR, SP, FP);
    find_row(signed_frame + 2);
    assert_rule(AT(SP, 8), sf_place_plus(SP, 32), AT(SP, 0));
    assert_true(sf_place_equal(row.kept[0], AT(SP, 16)));
}

static void a_signature_comes_off(void **state)
{
    (void)state;
    register uintptr_t lr __asm__("x30") = (uintptr_t)small_frame;
    __asm__ volatile("hint #24" : "+r"(lr)); /* paciaz */
    uintptr_t with_signature = lr;
    if (with_signature == (uintptr_t)small_frame)
        skip(); /* the CPU makes none, or by chance this one is 0 */
    assert_int_equal(sf_plain_pc(with_signature), (uintptr_t)small_frame);
}

int main(void)
{
    sf_modules_init(main);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_return_address_moves_from_lr_to_the_stack_and_back),
        cmocka_unit_test(trusts_no_call_in_a_library),
        cmocka_unit_test(sizes_in_registers_are_found_from_within_their_sequence),
        cmocka_unit_test(jumps_that_come_back_are_no_tail_calls),
        cmocka_unit_test(interpreter_entry_and_exit),
        cmocka_unit_test(tables_begin_with_lr_and_may_sign_it),
        cmocka_unit_test(a_signature_comes_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
