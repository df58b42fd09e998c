/* The instruction decoder against Zydis, on random bytes. */
#include "unit.h"

#include "decode.h"

#include "arch/rule.h"

#include <Zydis/Zydis.h>
#include <stdlib.h>

static void random_instruction(uint8_t bytes[SF_DECODE_BYTES])
{
    static const uint8_t starts[] = {0x0f, 0x48, 0x41, 0x4d, 0x66, 0xf2, 0xf3, 0xc4, 0xc5, 0x62};
    for (int i = 0; i < SF_DECODE_BYTES; i++)
        bytes[i] = (uint8_t)random();
    for (long i = random() % 3 - 1; i >= 0; i--)
        bytes[i] = starts[random() % sizeof starts];
}

/* No JVM generates these: AMD's and VIA's abandoned extensions, Xeon Phi, and privileged moves. */
static bool is_exotic(const ZydisDecodedInstruction *theirs)
{
    return theirs->encoding == ZYDIS_INSTRUCTION_ENCODING_XOP ||
           theirs->encoding == ZYDIS_INSTRUCTION_ENCODING_MVEX ||
           theirs->meta.isa_ext == ZYDIS_ISA_EXT_SSE4A ||
           theirs->meta.isa_ext == ZYDIS_ISA_EXT_PADLOCK ||
           theirs->meta.isa_ext == ZYDIS_ISA_EXT_KNC ||
           theirs->meta.isa_ext == ZYDIS_ISA_EXT_KNCV ||
           theirs->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED;
}

static void compare_memory_operand(const sf_instruction *ours, const ZydisDecodedOperand *theirs)
{
    bool has_base = theirs->mem.base != ZYDIS_REGISTER_NONE &&
                    ZydisRegisterGetClass(theirs->mem.base) != ZYDIS_REGCLASS_IP;
    assert_true(ours->memory);
    assert_int_equal(ours->base, has_base ? ZydisRegisterGetId(theirs->mem.base) : SF_NO_REGISTER);
    assert_int_equal(ours->indexed, theirs->mem.index != ZYDIS_REGISTER_NONE);
    assert_int_equal(ours->displacement, theirs->mem.disp.value);
}

static void agrees_with_zydis(void **state)
{
    (void)state;
    srandom(435);
    unsigned compared = 0;
    for (int i = 0; i < 500000; i++) {
        uint8_t bytes[SF_DECODE_BYTES];
        random_instruction(bytes);
        ZydisDisassembledInstruction theirs;
        sf_instruction ours;
        bool decoded = sf_decode(bytes, &ours);
        if (ZYAN_FAILED(ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, 0, bytes, sizeof bytes,
                                              &theirs)) ||
            is_exotic(&theirs.info))
            continue;
        if (!decoded || ours.length != theirs.info.length)
            fail_msg("%s: length %d, not %d", theirs.text, ours.length, theirs.info.length);
        for (int j = 0; j < theirs.info.operand_count_visible; j++)
            if (ours.opcode != SF_VECTOR_OPCODE &&
                theirs.operands[j].type == ZYDIS_OPERAND_TYPE_MEMORY &&
                theirs.operands[j].encoding == ZYDIS_OPERAND_ENCODING_MODRM_RM)
                compare_memory_operand(&ours, &theirs.operands[j]);
        compared++;
    }
    assert_true(compared > 250000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_zydis)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
