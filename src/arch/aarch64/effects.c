#include "effects.h"

#include "frames.h"

static sf_place get(const sf_symbolic *state, unsigned reg)
{
    return reg == SF_ZERO_REGISTER ? sf_place_unknown() : state->regs[reg];
}

static void set(sf_symbolic *state, unsigned reg, sf_place value)
{
    if (reg != SF_ZERO_REGISTER)
        state->regs[reg] = value;
}

/* Code that saves every register would fill all slots before it came to fp and lr. */
static bool is_worth_a_slot(unsigned base, sf_place value)
{
    const uint32_t wanted = 1U << SF_SP | 1U << SF_FP | 1U << SF_LR |
                            1U << sf_caller_sp_register(0) | 1U << SF_THROWING_PC_REGISTER;
    if (base != SF_SP)
        return base == SF_FP || base == SF_THREAD_REGISTER;
    return sf_place_is_known(value) &&
           (value.loads || wanted >> value.reg & 1 || sf_kept_index(value.reg) < SF_KEPT_REGISTERS);
}

static void move_one(sf_symbolic *state, sf_instruction in, sf_transfer transfer, unsigned reg,
                     sf_place address)
{
    if (transfer.size != SF_WORD || transfer.is_indexed)
        address = sf_place_unknown();
    if (transfer.is_load)
        set(state, reg, sf_symbolic_load(state, address));
    else if (is_worth_a_slot(sf_rn(in), get(state, reg)))
        sf_symbolic_store(state, address, get(state, reg));
}

static void apply_transfer(sf_symbolic *state, sf_instruction in, sf_transfer transfer)
{
    sf_place base = state->regs[sf_rn(in)];
    sf_place address = sf_place_plus(base, transfer.offset);
    if (transfer.step)
        state->regs[sf_rn(in)] = sf_place_plus(base, transfer.step);
    if (transfer.is_vector)
        return;
    move_one(state, in, transfer, sf_rd(in), address);
    if (transfer.is_pair)
        move_one(state, in, transfer, sf_bits(in, 10, 5), sf_place_plus(address, SF_WORD));
}

static sf_place plus_register(sf_place place, sf_reader *reader, uintptr_t pc, bool subtracts)
{
    int64_t size = (int64_t)sf_constant_before(reader, pc, sf_rm(sf_instruction_at(reader, pc)));
    return size && size == (int32_t)size ? sf_place_plus(place, subtracts ? -size : size)
                                         : sf_place_unknown();
}

/* ld1 or st1 {v0 - v3}, [xn], and then xm or their size is added to xn. */
static void apply_vector_list(sf_symbolic *state, sf_reader *reader, uintptr_t pc,
                              sf_instruction in)
{
    unsigned kind = sf_bits(in, 12, 4);
    int64_t registers = kind == 7 ? 1 : 4 - kind / 4;
    sf_place *base = &state->regs[sf_rn(in)];
    *base = sf_rm(in) == SF_ZERO_REGISTER
                ? sf_place_plus(*base, registers * (8 << sf_bits(in, 30, 1)))
                : plus_register(*base, reader, pc, false);
}

static void apply_with_constant(sf_symbolic *state, sf_instruction in)
{
    int64_t change = sf_constant_added(in);
    /* Less than a word is added only to step a return address over a poll. The old one will do. */
    if (sf_adds_constant(in))
        state->regs[sf_rd(in)] =
            change % SF_WORD ? sf_place_unknown() : sf_place_plus(state->regs[sf_rn(in)], change);
    /* and xd, xn, #-16 is taken to change nothing, as on a run where the stack is aligned. */
    else if ((in & 0xfffffc00) == 0x927cec00)
        state->regs[sf_rd(in)] = get(state, sf_rn(in));
    else
        set(state, sf_rd(in), sf_place_unknown());
}

static void apply_with_registers(sf_symbolic *state, sf_reader *reader, uintptr_t pc,
                                 sf_instruction in)
{
    bool only_compares = (in & 0x1fe00000) == 0x1a400000; /* ccmp, ccmn */
    bool signs = (in & 0xffff8000) == 0xdac10000;         /* pacia, autia, xpaci and the like */
    bool may_move_sp = (in & 0xbfe00000) == 0x8b200000;   /* add or sub with an extended register */
    bool selects = (in & 0xffe00c00) == 0x9a800000; /* csel: as at a branch, either way will do */
    if (may_move_sp)
        state->regs[sf_rd(in)] = sf_bits(in, 10, 3) ? sf_place_unknown()
                                                    : plus_register(state->regs[sf_rn(in)], reader,
                                                                    pc, sf_bits(in, 30, 1));
    else if (!only_compares && !signs)
        set(state, sf_rd(in),
            sf_is_move(in) || selects ? get(state, sf_rm(in)) : sf_place_unknown());
}

void sf_symbolic_apply(sf_symbolic *state, sf_reader *reader, uintptr_t pc, sf_instruction in)
{
    sf_transfer transfer = sf_transfer_of(in);
    if (transfer.size)
        apply_transfer(state, in, transfer);
    else if ((in & 0x1c000000) == 0x10000000)
        apply_with_constant(state, in);
    else if ((in & 0x0e000000) == 0x0a000000)
        apply_with_registers(state, reader, pc, in);
    else if ((in & 0xbfa00000) == 0x0c800000)
        apply_vector_list(state, reader, pc, in);
    else if ((in & 0xffa0f800) == 0x04205000) /* addvl, addpl: by the length of SVE's vectors */
        state->regs[sf_rd(in)] = sf_place_unknown();
}
