#include "decode.h"

enum { FARTHEST_BACK = 12 };

sf_flow sf_flow_of(sf_instruction in)
{
    enum { BC = 16, B = 18, TO_REGISTER = 19, BCLR = 16, BCCTR = 528, ALWAYS = 31 };
    unsigned opcode = sf_opcode(in), extended = sf_bits(in, 1, 10);
    bool links = in & 1;
    if (opcode == B || opcode == BC) {
        bool is_branch = opcode == BC && sf_is_conditional(in);
        int64_t words = sf_signed_bits(in, 2, opcode == B ? 24 : 14);
        return (sf_flow){links       ? SF_FLOW_CALL
                         : is_branch ? SF_FLOW_BRANCH
                                     : SF_FLOW_JUMP,
                         (int32_t)words * SF_INSTRUCTION_BYTES};
    }
    if (opcode == TO_REGISTER && (extended == BCLR || extended == BCCTR))
        return (sf_flow){links              ? SF_FLOW_CALL_OF_REGISTER
                         : extended == BCLR ? SF_FLOW_RETURN
                                            : SF_FLOW_JUMP_TO_REGISTER,
                         0};
    bool traps = opcode == 0 || (sf_may_trap(in) && sf_rt(in) == ALWAYS);
    return (sf_flow){traps ? SF_FLOW_TRAP : SF_FLOW_ON, 0};
}

sf_move sf_move_of(sf_instruction in)
{
    enum { LR = 8, CTR = 9 };
    bool is_special = (sf_ra(in) == LR || sf_ra(in) == CTR) && sf_rb(in) == 0;
    unsigned special = sf_ra(in) == LR ? SF_LR : SF_CTR;
    if (is_special && sf_is_extended(in, SF_MTSPR))
        return (sf_move){special, sf_rt(in)};
    if (is_special && sf_is_extended(in, SF_MFSPR))
        return (sf_move){sf_rt(in), special};
    bool copies = (sf_is_extended(in, SF_OR) && sf_rt(in) == sf_rb(in)) ||
                  (sf_opcode(in) == SF_OP_ORI && sf_bits(in, 0, 16) == 0);
    return (sf_move){copies ? sf_ra(in) : SF_REGISTERS, sf_rt(in)};
}

/* lwz, lbz, stw, stb, lhz, lha, sth, two that are not used, lfs, lfd, stfs and stfd, each followed
 * by its form that updates. The indexed forms come in the same order. */
static sf_transfer plain_transfer(unsigned number)
{
    enum { KINDS = 12, FIRST_FLOATING = 8 };
    const uint64_t sizes = 0x848402221414; /* a digit each, from the right */
    const unsigned loads = 0x333;
    unsigned kind = number / 2;
    if (kind >= KINDS || !(sizes >> 4 * kind & 0xf))
        return (sf_transfer){0};
    return (sf_transfer){.size = sizes >> 4 * kind & 0xf,
                         .is_load = loads >> kind & 1,
                         .is_vector = kind >= FIRST_FLOATING,
                         .updates = number % 2};
}

static sf_transfer atomic_transfer(unsigned size, bool is_load)
{
    return (sf_transfer){.size = (uint8_t)size, .is_load = is_load, .is_atomic = true};
}

/* The low five bits of the extended opcode name a family. Most have a bit for their stores. */
static sf_transfer indexed_transfer(unsigned opcode)
{
    unsigned member = opcode >> 5;
    bool is_load = !(member & 4);
    switch (opcode) {
    case 20: /* lwarx, stwcx. */
    case 150:
        return atomic_transfer(4, is_load);
    case 84: /* ldarx, stdcx. */
    case 214:
        return atomic_transfer(8, is_load);
    case 52: /* lbarx, stbcx. */
    case 694:
        return atomic_transfer(1, is_load);
    case 116: /* lharx, sthcx. */
    case 726:
        return atomic_transfer(2, is_load);
    case 532: /* these reverse their bytes */
    case 660:
        return (sf_transfer){.size = 8, .is_load = is_load};
    case 534:
    case 662:
    case 790:
    case 918:
        return (sf_transfer){.size = opcode < 790 ? 4 : 2, .is_load = is_load};
    default:
        break;
    }
    switch (opcode & 31) {
    case 21: /* ldx, stdx, lwax */
        return (sf_transfer){.size = member < 8 ? 8 : 4, .is_load = is_load, .updates = member % 2};
    case 23:
        return plain_transfer(member);
    case 7:
    case 12:
    case 13:
        return (sf_transfer){.size = 16, .is_load = is_load, .is_vector = true};
    default:
        return (sf_transfer){0};
    }
}

sf_transfer sf_transfer_of(sf_instruction in)
{
    enum { FIRST_PLAIN = 32, LD = 58, VECTOR = 61, STD = 62, UPDATE = 1, LWA = 2 };
    unsigned opcode = sf_opcode(in);
    int16_t offset = (int16_t)sf_signed_bits(in, 0, 16);
    sf_transfer found = {0};
    if (opcode == SF_OP_EXTENDED) {
        found = indexed_transfer(sf_bits(in, 1, 10));
        found.is_indexed = found.size != 0;
    } else if (opcode == LD || opcode == STD) {
        found = (sf_transfer){.offset = (int16_t)(offset & ~3),
                              .size = (in & 3) == LWA ? 4 : 8,
                              .is_load = opcode == LD,
                              .updates = (in & 3) == UPDATE};
    } else if (opcode == VECTOR) { /* lxv, or a store */
        found = (sf_transfer){.offset = (int16_t)(offset & ~15),
                              .size = 16,
                              .is_load = (in & 7) == 1,
                              .is_vector = true};
    } else if (opcode >= FIRST_PLAIN) {
        found = plain_transfer(opcode - FIRST_PLAIN);
        found.offset = (int16_t)(found.size ? offset : 0);
    }
    return found;
}

static uint64_t written_by_extended(sf_instruction in, uint64_t rt, uint64_t ra)
{
    unsigned opcode = sf_bits(in, 1, 10);
    switch (opcode & 31) {
    case 0: /* setb and its kin, among the comparisons */
        return opcode == 128 || (opcode >= 384 && opcode <= 480) ? rt : 0;
    case 8 ... 11: /* arithmetic */
    case 15:       /* isel */
        return rt;
    case 19: /* moves from vectors; mfcr, mfspr, mftb, darn */
        if (opcode == 51 || opcode == 115 || opcode == 307)
            return ra;
        return opcode == 19 || opcode == SF_MFSPR || opcode == 371 || opcode == 755 ? rt : 0;
    case 24 ... 28: /* shifts and logic */
        return ra;
    default:
        return 0;
    }
}

uint64_t sf_written_by(sf_instruction in)
{
    uint64_t rt = UINT64_C(1) << sf_rt(in), ra = UINT64_C(1) << sf_ra(in);
    sf_move move = sf_move_of(in);
    sf_transfer transfer = sf_transfer_of(in);
    if (move.to != SF_REGISTERS)
        return move.to == move.from ? 0 : UINT64_C(1) << move.to;
    if (transfer.size)
        return (transfer.is_load && !transfer.is_vector ? rt : 0) | (transfer.updates ? ra : 0);
    switch (sf_opcode(in)) {
    case 7 ... 8: /* arithmetic with a constant */
    case 12 ... SF_OP_ADDIS:
        return rt;
    case 20 ... 30: /* rotations, and logic with a constant */
        return ra;
    case SF_OP_EXTENDED:
        return written_by_extended(in, rt, ra);
    default:
        return 0;
    }
}

/* Where the straight code that leads to `pc` begins, as far back as any sequence of interest. */
static uintptr_t straight_from(sf_reader *reader, uintptr_t pc)
{
    for (int i = 0; i < FARTHEST_BACK; i++, pc -= SF_INSTRUCTION_BYTES)
        if (sf_flow_of(sf_instruction_at(reader, pc - SF_INSTRUCTION_BYTES)).kind != SF_FLOW_ON)
            break;
    return pc;
}

uintptr_t sf_last_write(sf_reader *reader, uintptr_t pc, unsigned reg)
{
    for (uintptr_t first = straight_from(reader, pc); pc > first;) {
        pc -= SF_INSTRUCTION_BYTES;
        if (sf_written_by(sf_instruction_at(reader, pc)) >> reg & 1)
            return pc;
    }
    return 0;
}

typedef struct {
    uint64_t known; /* a bit for each register */
    uint64_t values[SF_REGISTERS];
} constants;

static uint64_t operand(const constants *c, unsigned reg, bool *is_known)
{
    *is_known &= c->known >> reg & 1;
    return c->values[reg];
}

/* Only the instructions with which HotSpot builds a constant. */
static uint64_t result_of(const constants *c, sf_instruction in, bool *is_known)
{
    const sf_instruction fields = 0x03ff0000, sldi_32 = 0x780007c6, rldimi_32 = 0x7800000e;
    unsigned opcode = sf_opcode(in);
    if (sf_move_of(in).to != SF_REGISTERS)
        return operand(c, sf_move_of(in).from, is_known);
    if (opcode == SF_OP_ADDI || opcode == SF_OP_ADDIS)
        return (sf_ra(in) ? operand(c, sf_ra(in), is_known) : 0) + (uint64_t)sf_constant_added(in);
    if (sf_is_extended(in, SF_ADD))
        return operand(c, sf_ra(in), is_known) + operand(c, sf_rb(in), is_known);
    uint64_t source = operand(c, sf_rt(in), is_known);
    if (opcode == SF_OP_ORI || opcode == SF_OP_ORIS)
        return source | (uint64_t)sf_bits(in, 0, 16) << 16 * (opcode - SF_OP_ORI);
    if ((in & ~fields) == rldimi_32)
        return source << 32 | (uint32_t)operand(c, sf_ra(in), is_known);
    *is_known &= (in & ~fields) == sldi_32;
    return source << 32;
}

SF_OWN_FRAME uint64_t sf_constant_before(sf_reader *reader, uintptr_t pc, unsigned reg,
                                         uintptr_t cache)
{
    constants c = {.known = (uint64_t)(cache != 0) << SF_CACHE_REGISTER,
                   .values[SF_CACHE_REGISTER] = cache};
    for (uintptr_t at = straight_from(reader, pc); at < pc; at += SF_INSTRUCTION_BYTES) {
        sf_instruction in = sf_instruction_at(reader, at);
        uint64_t written = sf_written_by(in);
        bool is_known = written != 0;
        uint64_t value = result_of(&c, in, &is_known);
        c.known = is_known ? c.known | written : c.known & ~written;
        if (is_known)
            c.values[__builtin_ctzl(written)] = value;
    }
    return c.known >> reg & 1 ? c.values[reg] : 0;
}
