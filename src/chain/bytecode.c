#include "chain/bytecode.h"

/* By opcode. Those from 203 are HotSpot's own. One that stands for several instructions leaves the
 * later ones in place, so it counts as the first. */
static const char kinds[] = "................................"    /* 0 */
                            "..............dddddddd.........."    /* 32 */
                            "...............ddddoddd........."    /* 64 */
                            "................................"    /* 96 */
                            ".........................iiiiiii"    /* 128 */
                            "iiiiiiigxxssrrrrrr..ddvccyy...dt"    /* 160 */
                            "oooo..iigxxddddddddddddddddd...."    /* 192 */
                            "...vss..rydd..xxxxxxxxxxxxxxxxxx";   /* 224 */
static const char lengths[] = "11111111111111112323322222111111"  /* 0 */
                              "11111111111111111111112222211111"  /* 32 */
                              "11111111111111111111111111111111"  /* 64 */
                              "11111111111111111111111111111111"  /* 96 */
                              "11113111111111111111111113333333"  /* 128 */
                              "33333333111111111133333335532311"  /* 160 */
                              "33114433511333333333333333331111"  /* 192 */
                              "22231123133312111111111111111111"; /* 224 */

enum { IINC = 132, TABLESWITCH = 170, WIDE = 196 };

static int64_t read_big_endian(sf_reader *reader, uintptr_t address, unsigned width)
{
    return (int64_t)__builtin_bswap64(sf_read(reader, address, width)) >> (64 - 8 * width);
}

/* After the default come two bounds and offsets, or a count and pairs of a key and an offset. */
static void measure_switch(sf_reader *reader, bool is_table, bytecode *code)
{
    code->default_jump = code->address + 4 - code->bci % 4;
    int64_t first = read_big_endian(reader, code->default_jump + 4, 4);
    int64_t count =
        is_table ? read_big_endian(reader, code->default_jump + 8, 4) - first + 1 : first;
    code->jumps = code->default_jump + 12;
    code->jump_count = (uint16_t)count;
    code->jump_stride = is_table ? 4 : 8;
    code->jump_width = 4;
    code->length = (uint32_t)(code->default_jump - code->address) + (is_table ? 12 : 8) +
                   code->jump_count * code->jump_stride;
}

bytecode bytecode_at(sf_reader *reader, const sf_method *method, uint32_t bci)
{
    uintptr_t address = method->code.begin + bci;
    uint8_t opcode = (uint8_t)sf_read(reader, address, 1);
    bytecode code = {.kind = (bytecode_kind)kinds[opcode],
                     .bci = bci,
                     .length = (uint32_t)(lengths[opcode] - '0'),
                     .address = address};
    if (opcode == WIDE && sf_read(reader, address + 1, 1) == IINC)
        code.length += 2;
    if (code.kind == BYTECODE_SWITCH) {
        measure_switch(reader, opcode == TABLESWITCH, &code);
    } else if (bytecode_is_branch(code.kind)) {
        code.jumps = address + 1;
        code.jump_count = 1;
        code.jump_width = code.length - 1;
    }
    if (bci + code.length > method->code.size)
        code.kind = BYTECODE_UNKNOWN;
    return code;
}

bool bytecode_leads_to(sf_reader *reader, const bytecode *code, uint32_t bci)
{
    int64_t offset = (int64_t)bci - code->bci;
    for (uintptr_t i = 0; i < code->jump_count; i++)
        if (read_big_endian(reader, code->jumps + i * code->jump_stride, code->jump_width) ==
            offset)
            return true;
    if (code->kind == BYTECODE_SWITCH)
        return read_big_endian(reader, code->default_jump, 4) == offset;
    return offset == code->length && code->kind != BYTECODE_GOTO && code->kind != BYTECODE_RETURN &&
           code->kind != BYTECODE_THROW;
}
