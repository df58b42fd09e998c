#include "chain/word_operation.h"

#include "decode.h"
#include "frames.h"

/* Atomic and ordered accesses have no offset, so their form says nothing. */
static unsigned atomic_access_of(sf_instruction in)
{
    if ((in & 0x3f200c00) == 0x38200000) /* ldadd, swp and the like */
        return ACCESS_EXCHANGE;
    if ((in & 0x3f000000) != 0x08000000)
        return 0;
    if (!sf_bits(in, 23, 1)) /* ldxr, stxr */
        return ACCESS_EXCHANGE | ACCESS_COMPARE_AND_SET;
    if (sf_bits(in, 21, 1)) /* cas */
        return ACCESS_COMPARE_AND_SET;
    return sf_bits(in, 22, 1) ? ACCESS_LOAD : ACCESS_STORE; /* ldar, stlr */
}

static void describe_access(sf_instruction in, operation *to)
{
    sf_transfer transfer = sf_transfer_of(in);
    unsigned atomic = atomic_access_of(in);
    to->uses_data =
        (transfer.size || atomic) && sf_rn(in) != SF_SP && sf_rn(in) != SF_THREAD_REGISTER;
    if (!to->uses_data)
        return;
    bool is_plain = transfer.size && !transfer.is_pair && !to->is_poll;
    to->access = !is_plain ? atomic : transfer.is_load ? ACCESS_LOAD : ACCESS_STORE;
    /* C1 scales the index of an array, or adds its header first and extends the index from 32 bits.
     */
    bool adds_long = transfer.is_indexed && sf_bits(in, 12, 4) == 6;
    to->form = adds_long || atomic & ACCESS_EXCHANGE    ? ADDRESS_UNSAFE
               : transfer.offset || transfer.is_indexed ? ADDRESS_DISPLACED
                                                        : ADDRESS_BARE;
    to->moves_a_byte = transfer.size == 1;
}

operation operation_at(sf_reader *reader, uintptr_t pc)
{
    sf_instruction in = sf_instruction_at(reader, pc);
    operation found = operation_of_flow(sf_flow_of(in), pc);
    found.is_poll = (in & 0xfffffc1f) == 0xb940001f; /* ldr wzr, [xn] */
    describe_access(in, &found);
    return found;
}
