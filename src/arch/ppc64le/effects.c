#include "effects.h"

#include "frames.h"

static sf_place load(const sf_symbolic *state, sf_place address)
{
    sf_place value = sf_symbolic_load(state, address);
    return sf_place_equal(value, sf_place_load(sf_place_of(SF_SP))) ? sf_place_of(SF_FP) : value;
}

static void set(sf_symbolic *state, unsigned reg, sf_place value)
{
    state->regs[reg] = value;
    if (reg == SF_SP)
        state->regs[SF_FP] = load(state, value);
}

/* Code that saves every register would fill all slots. Back chains and return addresses lie at
 * multiples of two words. */
static bool is_worth_a_slot(sf_instruction in, sf_transfer transfer)
{
    return transfer.offset % (2 * SF_WORD) == 0 || sf_ra(in) == SF_THREAD_REGISTER ||
           sf_kept_index(sf_rt(in)) < SF_KEPT_REGISTERS;
}

/* The index of stdux is a constant, or comes from subf index, sp, wanted. */
static sf_place sp_after_indexed(const sf_symbolic *state, sf_reader *reader, uintptr_t pc,
                                 unsigned index)
{
    int64_t size = (int64_t)sf_constant_before(reader, pc, index, 0);
    if (size)
        return sf_place_plus(state->regs[SF_SP], size);
    uintptr_t at = sf_last_write(reader, pc, index);
    sf_instruction in = at ? sf_instruction_at(reader, at) : 0;
    bool is_distance = sf_is_extended(in, SF_SUBF) && sf_ra(in) == SF_SP &&
                       sf_last_write(reader, pc, sf_rb(in)) < at;
    return is_distance ? state->regs[sf_rb(in)] : sf_place_unknown();
}

static void move_sp_with_chain(sf_symbolic *state, sf_reader *reader, uintptr_t pc,
                               sf_instruction in, sf_transfer transfer)
{
    sf_place chain = state->regs[sf_rt(in)];
    state->regs[SF_SP] = transfer.is_indexed ? sp_after_indexed(state, reader, pc, sf_rb(in))
                                             : sf_place_plus(state->regs[SF_SP], transfer.offset);
    state->regs[SF_FP] = chain;
    sf_symbolic_store(state, state->regs[SF_SP], chain);
}

static void move_word(sf_symbolic *state, sf_instruction in, sf_transfer transfer)
{
    sf_place address = sf_place_plus(state->regs[sf_ra(in)], transfer.offset);
    bool is_chain = sf_ra(in) == SF_SP && transfer.offset == 0;
    if (transfer.is_load)
        set(state, sf_rt(in), is_chain ? state->regs[SF_FP] : load(state, address));
    else if (is_worth_a_slot(in, transfer))
        sf_symbolic_store(state, address, state->regs[sf_rt(in)]);
}

static void forget(sf_symbolic *state, uint64_t registers)
{
    for (; registers; registers &= registers - 1)
        set(state, (unsigned)__builtin_ctzl(registers), sf_place_unknown());
}

void sf_symbolic_apply(sf_symbolic *state, sf_reader *reader, uintptr_t pc, sf_instruction in)
{
    sf_move move = sf_move_of(in);
    sf_transfer transfer = sf_transfer_of(in);
    bool is_word = transfer.size == SF_WORD && !transfer.is_vector;
    if (move.to != SF_REGISTERS && move.to != move.from)
        set(state, move.to, state->regs[move.from]);
    else if (is_word && sf_moves_sp_with_chain(in))
        move_sp_with_chain(state, reader, pc, in, transfer);
    else if (is_word && !transfer.is_indexed && !transfer.updates && sf_ra(in))
        move_word(state, in, transfer);
    else if ((sf_opcode(in) == SF_OP_ADDI || sf_opcode(in) == SF_OP_ADDIS) && sf_ra(in))
        set(state, sf_rt(in), sf_place_plus(state->regs[sf_ra(in)], sf_constant_added(in)));
    else
        forget(state, sf_written_by(in));
}
