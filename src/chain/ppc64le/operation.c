#include "chain/word_operation.h"

#include "decode.h"
#include "frames.h"

/* C1 counts a branch by ldx, addi and stdx, where the index says which way it went. */
static bool counts_branch(sf_reader *reader, uintptr_t pc, sf_instruction in, bool is_load)
{
    const sf_instruction load_or_store = 0x100;
    const uintptr_t apart = 2 * SF_INSTRUCTION_BYTES;
    sf_instruction between =
        sf_instruction_at(reader, is_load ? pc + SF_INSTRUCTION_BYTES : pc - SF_INSTRUCTION_BYTES);
    return sf_opcode(between) == SF_OP_ADDI && sf_rt(between) == sf_rt(in) &&
           sf_instruction_at(reader, is_load ? pc + apart : pc - apart) == (in ^ load_or_store);
}

/* C1 adds an array's index to its address first, and puts a long or patched offset in r0. */
static address_form form_of(sf_reader *reader, uintptr_t pc, sf_instruction in,
                            sf_transfer transfer)
{
    if (!transfer.is_indexed)
        return transfer.offset ? ADDRESS_DISPLACED : ADDRESS_BARE;
    if (sf_ra(in) == 0)
        return ADDRESS_BARE;
    return sf_rb(in) == 0 || counts_branch(reader, pc, in, transfer.is_load) ? ADDRESS_DISPLACED
                                                                             : ADDRESS_UNSAFE;
}

/* A compare-and-set may first try a plain load: ld; cmp; bne; ldarx. */
enum { TRIAL_BYTES = 3 * SF_INSTRUCTION_BYTES };

static bool is_trial(sf_reader *reader, uintptr_t pc)
{
    sf_instruction first = sf_instruction_at(reader, pc);
    sf_instruction second = sf_instruction_at(reader, pc + TRIAL_BYTES);
    sf_transfer plain = sf_transfer_of(first), reserving = sf_transfer_of(second);
    return plain.is_load && !plain.is_indexed && reserving.is_load && reserving.is_atomic &&
           sf_rt(first) == sf_rt(second) && sf_ra(first) == sf_rb(second);
}

/* The first instruction of an atomic operation stands for all of it. */
static void describe_access(sf_reader *reader, uintptr_t pc, sf_instruction in, operation *to)
{
    sf_transfer transfer = sf_transfer_of(in);
    bool is_later = transfer.is_atomic && (!transfer.is_load || is_trial(reader, pc - TRIAL_BYTES));
    to->uses_data =
        transfer.size && !is_later && sf_ra(in) != SF_SP && sf_ra(in) != SF_THREAD_REGISTER;
    if (!to->uses_data)
        return;
    to->access = transfer.is_atomic                ? ACCESS_EXCHANGE | ACCESS_COMPARE_AND_SET
                 : is_trial(reader, pc)            ? ACCESS_COMPARE_AND_SET
                 : transfer.updates || to->is_poll ? 0
                 : transfer.is_load                ? ACCESS_LOAD
                                                   : ACCESS_STORE;
    to->form = transfer.is_atomic ? ADDRESS_UNSAFE : form_of(reader, pc, in, transfer);
    to->moves_a_byte = transfer.size == 1;
}

operation operation_at(sf_reader *reader, uintptr_t pc)
{
    sf_instruction in = sf_instruction_at(reader, pc);
    operation found = operation_of_flow(sf_flow_of(in), pc);
    /* A trap, or in JDK 8 ld r0, 0(rn) */
    found.is_poll = sf_may_trap(in) || (in & 0xffe0ffff) == 0xe8000000;
    describe_access(reader, pc, in, &found);
    return found;
}
