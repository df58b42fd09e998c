/* The decoder against the assembler. */
#include "unit.h"

#include "code.h"

#define COUNT(code) ((code).size / SF_INSTRUCTION_BYTES)

static void registers_that_are_written(void **state)
{
    (void)state;
    CODE(seventh, "addi 7,8,1; lis 7,1; mulli 7,8,3; addic. 7,8,1; ori 7,8,1; andi. 7,8,1;"
                  "rlwinm 7,8,1,2,3; sldi 7,8,3; add 7,8,9; subf 7,8,9; neg 7,8; mulld 7,8,9;"
                  "divw 7,8,9; isel 7,8,9,2; and 7,8,9; mr 7,8; sradi 7,8,35; extsw 7,8;"
                  "cntlzd 7,8; mflr 7; mfcr 7; mfvsrd 7,8; setb 7,1; ld 7,8(8); lwa 7,8(8);"
                  "lbz 7,1(8); lhax 7,8,9; ldx 7,8,9; ldarx 7,8,9; lwbrx 7,8,9; stdu 8,8(7);"
                  "stwux 8,7,9; lfdu 8,8(7)");
    CODE(none, "std 7,8(8); stwx 7,8,9; stdcx. 7,8,9; lfd 7,8(8); lxvd2x 7,8,9; lvx 7,8,9;"
               "cmpd 7,8; cmpwi 7,1; mtcr 7; mtvsrd 7,8; nop; ori 1,1,0; mr 1,1; tdeqi 7,0;"
               "lwsync; dcbt 7,8; fadd 7,8,9");
    for (size_t i = 0; i < COUNT(seventh); i++)
        assert_int_equal(sf_written_by(instruction_in(seventh, i)), 1 << 7);
    for (size_t i = 0; i < COUNT(none); i++)
        assert_int_equal(sf_written_by(instruction_in(none, i)), 0);
}

static void sizes_and_directions(void **state)
{
    (void)state;
    CODE(pairs, "lbz 3,1(4); stb 3,1(4); lhzx 3,4,5; sthx 3,4,5; lwa 3,4(4); stw 3,4(4);"
                "ldx 3,4,5; std 3,8(4); lxv 3,16(4); stxvd2x 3,4,5");
    for (size_t i = 0; i < COUNT(pairs); i++) {
        sf_transfer transfer = sf_transfer_of(instruction_in(pairs, i));
        assert_int_equal(transfer.size, 1 << i / 2);
        assert_int_equal(transfer.is_load, i % 2 == 0);
    }
}

static void flows(void **state)
{
    (void)state;
    CODE(leaps, "b .-8; bl .+12; beq .-4; bdnz .+16; bctr; bnectrl; beqlr; trap; tdlgt 1,12; sc");
    static const sf_flow expected[] = {{SF_FLOW_JUMP, -8},
                                       {SF_FLOW_CALL, 12},
                                       {SF_FLOW_BRANCH, -4},
                                       {SF_FLOW_BRANCH, 16},
                                       {SF_FLOW_JUMP_TO_REGISTER, 0},
                                       {SF_FLOW_CALL_OF_REGISTER, 0},
                                       {SF_FLOW_RETURN, 0},
                                       {SF_FLOW_TRAP, 0},
                                       {SF_FLOW_ON, 0},
                                       {SF_FLOW_ON, 0}};
    for (size_t i = 0; i < COUNT(leaps); i++) {
        sf_flow flow = sf_flow_of(instruction_in(leaps, i));
        assert_memory_equal(&flow, &expected[i], sizeof flow);
    }
}

static uint64_t target_of(sf_range code, uintptr_t cache)
{
    sf_reader reader = reader_of(code);
    uint64_t target = sf_constant_before(&reader, code.begin + code.size, SF_CTR, cache);
    return target;
}

static void constants(void **state)
{
    (void)state;
    CODE(halves, "lis 11,0x1234; li 12,0x7f; addi 11,11,-1; rldimi 11,12,32,0; mtctr 11");
    CODE(shifted, "li 11,0x7f; sldi 11,11,32; oris 11,11,0x8765; ori 11,11,0x8001; mtctr 11");
    CODE(relative, "lis 0,2; ori 0,0,8; add 0,0,29; mtctr 0");
    CODE(loaded, "li 11,8; ld 11,0(11); mtctr 11");
    assert_int_equal(target_of(halves, 0), 0x7f1233ffff);
    assert_int_equal(target_of(shifted, 0), 0x7f87658001);
    assert_int_equal(target_of(relative, 0x5000000), 0x5020008);
    assert_int_equal(target_of(relative, 0), 0);
    assert_int_equal(target_of(loaded, 0), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(registers_that_are_written),
                                       cmocka_unit_test(sizes_and_directions),
                                       cmocka_unit_test(flows), cmocka_unit_test(constants)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
