#include "arch/continuation_code.h"

#include "decode.h"
#include "frames.h"
#include "preemption.h"

enum { MAX_STEPS = 512 };

/* The offset if it loads or stores a word of the JavaThread, or else 0. */
static uint32_t field_of(sf_instruction in, bool is_load)
{
    sf_transfer transfer = sf_transfer_of(in);
    bool fits =
        transfer.size == SF_WORD && transfer.is_load == is_load && sf_ra(in) == SF_THREAD_REGISTER;
    return fits ? (uint32_t)transfer.offset : 0;
}

/* ld r1, offset(r16) */
SF_RARE sf_entry_load sf_find_entry_load(sf_reader *reader, sf_range code)
{
    sf_entry_load found = {0};
    uintptr_t pc = code.begin;
    for (int i = 0; i < MAX_STEPS && sf_range_has(code, pc); i++, pc += SF_INSTRUCTION_BYTES) {
        sf_instruction in = sf_instruction_at(reader, pc);
        if (!found.offset && sf_rt(in) == SF_SP && field_of(in, true))
            found = (sf_entry_load){{pc, 0}, field_of(in, true)};
        if (found.offset && sf_flow_of(in).kind == SF_FLOW_RETURN) {
            found.way_out.size = pc + SF_INSTRUCTION_BYTES - found.way_out.begin;
            return found;
        }
    }
    return (sf_entry_load){0};
}

/* mtlr r0; li r0, 0; std r0, offset(r16); blr */
enum { WAY_OUT = 4 };

static uint32_t field_cleared_by(const sf_instruction code[WAY_OUT])
{
    bool fits = code[0] == 0x7c0803a6 && code[1] == 0x38000000 && code[3] == 0x4e800020;
    return fits ? field_of(code[2], false) : 0;
}

uint32_t sf_preempted_field(sf_reader *reader, uintptr_t pc)
{
    if (!field_of(sf_instruction_at(reader, pc - SF_INSTRUCTION_BYTES), false))
        return 0;
    sf_instruction code[WAY_OUT];
    for (unsigned i = 0; i < WAY_OUT; i++)
        code[i] =
            sf_instruction_at(reader, pc - (uintptr_t)(WAY_OUT - 1 - i) * SF_INSTRUCTION_BYTES);
    return field_cleared_by(code);
}

uint32_t sf_find_preemption_field(sf_range interpreter)
{
    const sf_instruction *code = (const sf_instruction *)interpreter.begin;
    uint32_t field = 0;
    for (size_t i = 0; !field && i + WAY_OUT <= interpreter.size / SF_INSTRUCTION_BYTES; i++)
        field = field_cleared_by(code + i);
    return field;
}

SF_RARE bool sf_leaves_preempted(sf_reader *reader, uintptr_t pc, uint32_t field)
{
    for (int i = 0; i < WAY_OUT; i++, pc += SF_INSTRUCTION_BYTES)
        if (sf_flow_of(sf_instruction_at(reader, pc)).kind != SF_FLOW_ON)
            return sf_preempted_field(reader, pc) == field;
    return false;
}

/* Each stub calls the JVM twice, to make room and to thaw, and then takes the new frames by
 * mr r1, r3. With every branch taken it gets there, unless it is past that or has found no room and
 * leaves to throw. The stub that ends a preemption has a way to thaw after all, by a jump to an
 * address that it loads. */
SF_RARE sf_thaw_stage sf_thaw_stage_at(sf_reader *reader, sf_range stubs, uintptr_t pc,
                                       bool is_in_call)
{
    sf_thaw_stage at_the_end = is_in_call ? SF_THAW_BEGUN : SF_THAW_BEHIND;
    for (int i = 0; i < MAX_STEPS && sf_range_has(stubs, pc); i++) {
        sf_instruction in = sf_instruction_at(reader, pc);
        sf_flow flow = sf_flow_of(in);
        if (sf_move_of(in).to == SF_SP)
            return at_the_end;
        if (flow.kind == SF_FLOW_RETURN)
            return SF_THAW_BEHIND;
        if (flow.kind == SF_FLOW_JUMP_TO_REGISTER)
            return sf_transfer_of(sf_instruction_at(reader, pc - 2 * SF_INSTRUCTION_BYTES)).is_load
                       ? SF_THAW_AHEAD
                       : SF_THAW_BEHIND;
        if (sf_is_call(flow))
            at_the_end = SF_THAW_AHEAD;
        pc += flow.distance && !sf_is_call(flow) ? (uintptr_t)flow.distance : SF_INSTRUCTION_BYTES;
    }
    return SF_THAW_AHEAD;
}
