#include "arch/continuation_code.h"

#include "decode.h"

#include <string.h>

enum { MOVE_TO_REGISTER = 0x8b, MAX_STEPS = 512 };

static bool fetch(sf_reader *reader, sf_range code, uintptr_t pc, sf_instruction *in)
{
    uint8_t bytes[SF_DECODE_BYTES];
    sf_read_bytes(reader, pc, bytes, sizeof bytes);
    return sf_range_has(code, pc) && sf_decode(bytes, in);
}

static bool loads_sp(const sf_instruction *in)
{
    return in->opcode == MOVE_TO_REGISTER && in->wide && in->reg == SF_RSP;
}

/* 49 8b a7 and the offset: mov rsp, [r15 + offset] */
SF_RARE sf_entry_load sf_find_entry_load(sf_reader *reader, sf_range code)
{
    sf_entry_load found = {0};
    sf_instruction in;
    uintptr_t pc = code.begin;
    for (int i = 0; i < MAX_STEPS && fetch(reader, code, pc, &in); i++, pc += in.length) {
        if (!found.offset && loads_sp(&in) && in.memory && in.base == SF_R15)
            found = (sf_entry_load){{pc, 0}, (uint32_t)in.displacement};
        if (found.offset && sf_is_return(&in)) {
            found.way_out.size = pc + in.length - found.way_out.begin;
            return found;
        }
    }
    return (sf_entry_load){0};
}

/* 49 c7 87, the offset and 00 00 00 00: mov [r15 + offset], 0; 41 ff e2: jmp r10 */
enum { CLEAR_FIELD = 0x87c749, JUMP_TO_R10 = 0xe2ff41, CLEAR_OPCODE_SIZE = 3, CLEAR_SIZE = 11 };
static const uint8_t zero_and_jump[] = {0, 0, 0, 0, 0x41, 0xff, 0xe2};

static uint32_t field_cleared_by(const uint8_t *code)
{
    uint32_t opcode = 0;
    uint32_t field;
    memcpy(&opcode, code, CLEAR_OPCODE_SIZE);
    memcpy(&field, code + CLEAR_OPCODE_SIZE, sizeof field);
    const uint8_t *rest = code + CLEAR_OPCODE_SIZE + sizeof field;
    return opcode == CLEAR_FIELD && !memcmp(rest, zero_and_jump, sizeof zero_and_jump) ? field : 0;
}

uint32_t sf_find_preemption_field(sf_range interpreter)
{
    uint32_t field = 0;
    for (size_t i = 0; !field && i + SF_DECODE_BYTES <= interpreter.size; i++)
        field = field_cleared_by((const uint8_t *)interpreter.begin + i);
    return field;
}

SF_RARE bool sf_leaves_preempted(sf_reader *reader, uintptr_t pc, uint32_t field)
{
    uint64_t first = sf_read(reader, pc, CLEAR_OPCODE_SIZE);
    if (first != CLEAR_FIELD && first != JUMP_TO_R10) /* as nearly always */
        return false;
    uint8_t bytes[CLEAR_SIZE + SF_DECODE_BYTES];
    sf_read_bytes(reader, pc - CLEAR_SIZE, bytes, sizeof bytes);
    return field_cleared_by(bytes) == field || field_cleared_by(bytes + CLEAR_SIZE) == field;
}

/* Each stub calls the JVM twice, to make room and to thaw, and then takes the new frames by
 * 48 8b e3: mov rsp, rbx. With every branch taken it gets there, unless it is past that or has
 * found no room and leaves to throw. The stub that ends a preemption has a way to thaw after all,
 * by jmp r10. */
SF_RARE sf_thaw_stage sf_thaw_stage_at(sf_reader *reader, sf_range stubs, uintptr_t pc,
                                       bool is_in_call)
{
    if (sf_read(reader, pc - 3, 3) == 0xe38b48)
        return SF_THAW_TAKEN;
    bool will_call = false;
    sf_instruction in;
    for (int i = 0; i < MAX_STEPS && fetch(reader, stubs, pc, &in); i++) {
        if (loads_sp(&in) && !in.memory)
            return will_call ? SF_THAW_AHEAD : is_in_call ? SF_THAW_BEGUN : SF_THAW_BEHIND;
        if (sf_is_indirect_jump(&in) && in.base == SF_R10)
            return SF_THAW_AHEAD;
        if (sf_is_return(&in) || sf_is_indirect_jump(&in))
            return SF_THAW_BEHIND;
        will_call |= sf_is_call(&in);
        bool jumps = sf_is_branch(&in) || sf_is_direct_jump(&in);
        pc += in.length + (jumps ? (uintptr_t)(intptr_t)in.immediate : 0);
    }
    return SF_THAW_AHEAD;
}
