#include "decode.h"

static sf_flow flow_by(sf_flow_kind kind, sf_instruction in, unsigned lowest, unsigned count)
{
    return (sf_flow){kind, (int32_t)sf_signed_bits(in, lowest, count) * SF_INSTRUCTION_BYTES};
}

sf_flow sf_flow_of(sf_instruction in)
{
    if ((in & 0x7c000000) == 0x14000000) /* b, bl */
        return flow_by(in >> 31 ? SF_FLOW_CALL : SF_FLOW_JUMP, in, 0, 26);
    if ((in & 0xff000000) == 0x54000000) /* b.cond, of which two conditions mean "always" */
        return flow_by((in & 0xe) == 0xe ? SF_FLOW_JUMP : SF_FLOW_BRANCH, in, 5, 19);
    if ((in & 0x7c000000) == 0x34000000) /* cbz, cbnz; tbz, tbnz */
        return flow_by(SF_FLOW_BRANCH, in, 5, sf_bits(in, 25, 1) ? 14 : 19);
    if ((in & 0xfe800000) == 0xd6000000) /* br, blr, ret, with or without a signature */
        return (sf_flow){SF_FLOW_JUMP_TO_REGISTER + sf_bits(in, 21, 2), 0};
    bool is_system_call = (in & 0xffe0001f) == 0xd4000001;
    bool traps = (in >> 24 == 0xd4 && !is_system_call) || in >> 16 == 0; /* brk, hlt, dcps; udf */
    return (sf_flow){traps ? SF_FLOW_TRAP : SF_FLOW_ON, 0};
}

enum { AFTER_INDEXED = 1, BEFORE_INDEXED = 3 };

static sf_transfer indexed_as(sf_transfer transfer, unsigned mode, int64_t offset)
{
    transfer.offset = mode == AFTER_INDEXED ? 0 : (int32_t)offset;
    transfer.step = mode == AFTER_INDEXED || mode == BEFORE_INDEXED ? (int16_t)offset : 0;
    return transfer;
}

static sf_transfer transfer_of_pair(sf_instruction in, bool is_vector)
{
    unsigned size = 4U << (is_vector ? in >> 30 : in >> 31);
    sf_transfer pair = {.size = (uint8_t)size,
                        .is_pair = true,
                        .is_load = sf_bits(in, 22, 1),
                        .is_vector = is_vector};
    return indexed_as(pair, sf_bits(in, 23, 2), sf_signed_bits(in, 15, 7) * size);
}

static sf_transfer transfer_of_one(sf_instruction in, bool is_vector)
{
    enum { BY_REGISTER = 2, PREFETCH = 2 };
    unsigned operation = sf_bits(in, 22, 2), mode = sf_bits(in, 10, 2);
    sf_transfer one = {.size = (uint8_t)(is_vector && operation >> 1 ? 16 : 1U << (in >> 30)),
                       .is_load = is_vector ? operation & 1 : operation != 0,
                       .is_vector = is_vector};
    if (one.size == SF_WORD && !is_vector && operation == PREFETCH)
        return (sf_transfer){0};
    if (sf_bits(in, 24, 1))
        return indexed_as(one, 0, sf_bits(in, 10, 12) * one.size);
    if (!sf_bits(in, 21, 1))
        return indexed_as(one, mode, sf_signed_bits(in, 12, 9));
    one.is_indexed = true;
    return mode == BY_REGISTER ? one : (sf_transfer){0}; /* the others are atomic operations */
}

sf_transfer sf_transfer_of(sf_instruction in)
{
    bool is_vector = sf_bits(in, 26, 1);
    if ((in & 0x3a000000) == 0x28000000)
        return transfer_of_pair(in, is_vector);
    return (in & 0x3a000000) == 0x38000000 ? transfer_of_one(in, is_vector) : (sf_transfer){0};
}

static bool writes(sf_instruction in, unsigned reg)
{
    sf_transfer transfer = sf_transfer_of(in);
    if (transfer.is_load && !transfer.is_vector)
        return sf_rd(in) == reg || (transfer.is_pair && sf_bits(in, 10, 5) == reg);
    bool computes = (in & 0x1c000000) == 0x10000000 || (in & 0x0e000000) == 0x0a000000;
    bool loads_literal = (in & 0x3f000000) == 0x18000000;
    return (computes || loads_literal) && sf_rd(in) == reg;
}

uintptr_t sf_last_write(sf_reader *reader, uintptr_t pc, unsigned reg)
{
    enum { FARTHEST = 12 };
    for (int i = 0; i < FARTHEST; i++) {
        pc -= SF_INSTRUCTION_BYTES;
        sf_instruction in = sf_instruction_at(reader, pc);
        if (sf_flow_of(in).kind != SF_FLOW_ON)
            return 0;
        if (writes(in, reg))
            return pc;
    }
    return 0;
}

/* Only the masks with one run of ones are decoded. */
static uint64_t mask_of(sf_instruction in)
{
    unsigned turn = sf_bits(in, 16, 6);
    uint64_t ones = (UINT64_C(2) << sf_bits(in, 10, 6)) - 1;
    return ones >> turn | ones << (64 - turn) % 64;
}

/* What an instruction gives that needs no earlier value, or 0. */
static uint64_t first_value(sf_instruction in, uintptr_t pc)
{
    uint64_t part = (uint64_t)sf_bits(in, 5, 16) << 16 * sf_bits(in, 21, 2);
    uint64_t distance = (uint64_t)sf_signed_bits(in, 5, 19) * 4 + sf_bits(in, 29, 2);
    if ((in & 0x7f800000) == 0x52800000) /* movz */
        return part;
    if ((in & 0xff800000) == 0x92800000) /* movn */
        return ~part;
    if ((in & 0xffc003e0) == 0xb24003e0) /* orr xd, xzr, #mask */
        return mask_of(in);
    if ((in & 0x1f000000) == 0x10000000) /* adr, adrp */
        return in >> 31 ? (pc & ~UINT64_C(0xfff)) + (distance << 12) : pc + distance;
    return 0;
}

uint64_t sf_constant_before(sf_reader *reader, uintptr_t pc, unsigned reg)
{
    enum { MOST_INSTRUCTIONS = 4 };
    uint64_t added = 0, kept = UINT64_MAX, inserted = 0;
    for (int i = 0; i < MOST_INSTRUCTIONS && (pc = sf_last_write(reader, pc, reg)); i++) {
        sf_instruction in = sf_instruction_at(reader, pc);
        unsigned shift = 16 * sf_bits(in, 21, 2);
        if (sf_adds_constant(in) && sf_rn(in) == reg) {
            added += (uint64_t)sf_constant_added(in);
        } else if ((in & 0xff800000) == 0xf2800000) { /* movk */
            kept &= ~(UINT64_C(0xffff) << shift);
            inserted |= (uint64_t)sf_bits(in, 5, 16) << shift;
        } else {
            bool is_zero = (in & 0xffffffe0) == 0xd2800000; /* movz xd, #0 */
            uint64_t value = first_value(in, pc);
            return value || is_zero ? ((value & kept) | inserted) + added : 0;
        }
    }
    return 0;
}
