#include "chain/operation.h"

#include "decode.h"

enum { TEST = 0x85, LEA = 0x8d, LONG_NOP = SF_ESCAPED + 0x1f };

/* Compiled code keeps its thread in r15. */
static bool uses_data(const sf_instruction *in)
{
    return in->memory && in->opcode != LEA && in->opcode != LONG_NOP && in->base != SF_RSP &&
           in->base != SF_R15 && in->base < SF_REGISTERS;
}

static unsigned access_of(const sf_instruction *in)
{
    switch (uses_data(in) ? in->opcode : 0) {
    case 0x63: /* movsxd */
    case 0x8a: /* mov */
    case 0x8b:
    case SF_ESCAPED + 0x10: /* movss, movsd */
    case SF_ESCAPED + 0x12: /* movlpd */
    case SF_ESCAPED + 0xb6: /* movzx */
    case SF_ESCAPED + 0xb7:
    case SF_ESCAPED + 0xbe: /* movsx */
    case SF_ESCAPED + 0xbf:
        return ACCESS_LOAD;
    case 0x88: /* mov */
    case 0x89:
    case 0xc6:
    case 0xc7:
    case SF_ESCAPED + 0x11: /* movss, movsd */
        return ACCESS_STORE;
    case SF_VECTOR_OPCODE:
        return ACCESS_LOAD | ACCESS_STORE;
    case 0x87:              /* xchg */
    case SF_ESCAPED + 0xc1: /* xadd */
        return ACCESS_EXCHANGE;
    case SF_ESCAPED + 0xb0: /* cmpxchg */
    case SF_ESCAPED + 0xb1:
        return ACCESS_COMPARE_AND_SET;
    default:
        return 0;
    }
}

static address_form form_of(const sf_instruction *in)
{
    if (in->displacement)
        return ADDRESS_DISPLACED;
    return in->indexed || access_of(in) == ACCESS_EXCHANGE ? ADDRESS_UNSAFE : ADDRESS_BARE;
}

static bool moves_a_byte(const sf_instruction *in)
{
    return in->opcode == 0x88 || in->opcode == 0x8a || in->opcode == 0xc6 ||
           in->opcode == SF_ESCAPED + 0xb6 || in->opcode == SF_ESCAPED + 0xbe;
}

operation operation_at(sf_reader *reader, uintptr_t pc)
{
    uint8_t bytes[SF_DECODE_BYTES];
    sf_instruction in;
    sf_read_bytes(reader, pc, bytes, sizeof bytes);
    if (!sf_decode(bytes, &in))
        return (operation){0};
    return (operation){.length = in.length,
                       .flow = sf_is_branch(&in)          ? BRANCHES
                               : sf_is_direct_jump(&in)   ? JUMPS
                               : sf_is_return(&in)        ? RETURNS
                               : sf_is_indirect_jump(&in) ? IS_LOST
                                                          : GOES_ON,
                       .target = pc + in.length + (uintptr_t)(intptr_t)in.immediate,
                       .is_poll = in.opcode == TEST && in.memory,
                       .uses_data = uses_data(&in),
                       .access = access_of(&in),
                       .form = form_of(&in),
                       .moves_a_byte = moves_a_byte(&in)};
}
