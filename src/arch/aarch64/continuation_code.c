#include "arch/continuation_code.h"

#include "decode.h"
#include "frames.h"

enum { MAX_STEPS = 512 };
static const sf_instruction jump_to_scratch = 0xd61f0100; /* br x8 */

/* The offset if it loads or stores a word of the JavaThread, or else 0. */
static uint32_t field_of(sf_instruction in, bool is_load)
{
    sf_transfer transfer = sf_transfer_of(in);
    bool fits = transfer.size == SF_WORD && transfer.is_load == is_load && !transfer.is_pair &&
                sf_rn(in) == SF_THREAD_REGISTER;
    return fits ? (uint32_t)transfer.offset : 0;
}

static bool loads_sp(sf_instruction in, unsigned from, int64_t plus)
{
    return sf_adds_constant(in) && sf_rd(in) == SF_SP && sf_rn(in) == from &&
           sf_constant_added(in) == plus;
}

/* ldr xn, [x28, #offset]; mov sp, xn */
SF_RARE sf_entry_load sf_find_entry_load(sf_reader *reader, sf_range code)
{
    sf_entry_load found = {0};
    uintptr_t pc = code.begin;
    for (int i = 0; i < MAX_STEPS && sf_range_has(code, pc); i++) {
        sf_instruction in = sf_instruction_at(reader, pc);
        uintptr_t next = pc + SF_INSTRUCTION_BYTES;
        if (!found.offset && field_of(in, true) &&
            loads_sp(sf_instruction_at(reader, next), sf_rd(in), 0))
            found = (sf_entry_load){{pc, 0}, field_of(in, true)};
        if (found.offset && sf_flow_of(in).kind == SF_FLOW_RETURN) {
            found.way_out.size = next - found.way_out.begin;
            return found;
        }
        pc = next;
    }
    return (sf_entry_load){0};
}

/* str xzr, [x28, #offset]; br x8 */
static uint32_t field_cleared_by(sf_instruction first, sf_instruction second)
{
    return second == jump_to_scratch && sf_rd(first) == SF_ZERO_REGISTER ? field_of(first, false)
                                                                         : 0;
}

uint32_t sf_find_preemption_field(sf_range interpreter)
{
    const sf_instruction *code = (const sf_instruction *)interpreter.begin;
    uint32_t field = 0;
    for (size_t i = 1; !field && i < interpreter.size / SF_INSTRUCTION_BYTES; i++)
        field = field_cleared_by(code[i - 1], code[i]);
    return field;
}

SF_RARE bool sf_leaves_preempted(sf_reader *reader, uintptr_t pc, uint32_t field)
{
    pc -= sf_instruction_at(reader, pc) == jump_to_scratch ? SF_INSTRUCTION_BYTES : 0;
    sf_instruction first = sf_instruction_at(reader, pc);
    return field_of(first, false) == field &&
           field_cleared_by(first, sf_instruction_at(reader, pc + SF_INSTRUCTION_BYTES));
}

/* Each stub calls the JVM twice, to make room and to thaw, and then takes the new frames by
 * sub sp, x9, #16. With every branch taken it gets there, unless it is past that or has found no
 * room and leaves to throw. The stub that ends a preemption has a way to thaw after all, by a jump
 * to an address that it loads. */
SF_RARE sf_thaw_stage sf_thaw_stage_at(sf_reader *reader, sf_range stubs, uintptr_t pc,
                                       bool is_in_call)
{
    bool will_call = false;
    for (int i = 0; i < MAX_STEPS && sf_range_has(stubs, pc); i++) {
        sf_instruction in = sf_instruction_at(reader, pc);
        sf_flow flow = sf_flow_of(in);
        if (loads_sp(in, SF_SECOND_SCRATCH, SF_SAVED_FP_SLOT))
            return will_call ? SF_THAW_AHEAD : is_in_call ? SF_THAW_BEGUN : SF_THAW_BEHIND;
        if (in == jump_to_scratch &&
            sf_transfer_of(sf_instruction_at(reader, pc - SF_INSTRUCTION_BYTES)).is_load)
            return SF_THAW_AHEAD;
        if (flow.kind == SF_FLOW_RETURN || flow.kind == SF_FLOW_JUMP_TO_REGISTER)
            return SF_THAW_BEHIND;
        will_call |= sf_is_call(flow);
        bool jumps = flow.kind == SF_FLOW_BRANCH || flow.kind == SF_FLOW_JUMP;
        pc += jumps ? (uintptr_t)flow.distance : SF_INSTRUCTION_BYTES;
    }
    return SF_THAW_AHEAD;
}
