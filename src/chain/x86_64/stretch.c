#include "chain/stretch.h"

#include "decode.h"

enum { MAX_INSTRUCTIONS = 1000, TEST = 0x85, LEA = 0x8d, RET = 0xc3, LONG_NOP = SF_ESCAPED + 0x1f };

static bool decode_at(sf_reader *reader, const sf_nmethod *nmethod, uintptr_t pc,
                      sf_instruction *to)
{
    uint8_t bytes[SF_DECODE_BYTES];
    sf_read_bytes(reader, pc, bytes, sizeof bytes);
    return pc >= nmethod->blob.code.begin && pc < nmethod->call_stubs && sf_decode(bytes, to);
}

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

/* A card of the garbage collector is addressed like an Unsafe byte. It cannot be the one to fault,
 * since the store that it marks comes first, but it can follow. */
static bool moves_a_byte(const sf_instruction *in)
{
    return in->opcode == 0x88 || in->opcode == 0x8a || in->opcode == 0xc6 ||
           in->opcode == SF_ESCAPED + 0xb6 || in->opcode == SF_ESCAPED + 0xbe;
}

/* After a branch, an instruction may be part of a loop or a slow path within one operation. */
static void count(stretch *s, const sf_instruction *in, bool has_branched)
{
    s->has_later_code = true;
    s->later += uses_data(in);
    if (!(access_of(in) & ~ACCESS_COMPARE_AND_SET))
        return;
    s->later_unsafe += form_of(in) == ADDRESS_UNSAFE && !moves_a_byte(in) && !has_branched;
    s->later_bare += form_of(in) != ADDRESS_DISPLACED;
    s->later_displaced += form_of(in) == ADDRESS_DISPLACED;
}

static bool is_branch(const sf_instruction *in)
{
    return in->opcode >> 4 == 0x7 || in->opcode >> 4 == (SF_ESCAPED + 0x80) >> 4;
}

static bool is_jump(const sf_instruction *in)
{
    return in->opcode == 0xe9 || in->opcode == 0xeb;
}

static bool is_computed_jump(const sf_instruction *in)
{
    return in->opcode == 0xff && (in->reg & 7) == 4;
}

/* The record of a safepoint poll marks its start, and displaces that of the code before it. */
static bool is_poll(sf_reader *reader, const sf_nmethod *nmethod, uintptr_t pc)
{
    sf_instruction in;
    return decode_at(reader, nmethod, pc, &in) && in.opcode == TEST && in.memory;
}

stretch stretch_from(sf_reader *reader, const sf_nmethod *nmethod, uintptr_t pc, bool follows_jumps)
{
    stretch s = {.end = STRETCH_LOST};
    sf_record record = sf_nmethod_record_from(reader, nmethod, pc + 1);
    sf_instruction in;
    bool has_branched = false;
    for (int i = 0; i < MAX_INSTRUCTIONS && decode_at(reader, nmethod, pc, &in); i++) {
        if (i == 0 && !uses_data(&in))
            break;
        if (i == 0)
            s = (stretch){.access = access_of(&in), .form = form_of(&in)};
        else
            count(&s, &in, has_branched);
        has_branched |= is_branch(&in);
        pc += in.length;
        if (in.opcode == RET || is_computed_jump(&in)) {
            s.end = in.opcode == RET ? STRETCH_TO_RETURN : STRETCH_LOST;
            break;
        }
        s.ends_in_jump =
            is_jump(&in) && pc == record.pc && !follows_jumps && !is_poll(reader, nmethod, pc);
        if (is_jump(&in) && !s.ends_in_jump) {
            pc += (uintptr_t)(intptr_t)in.immediate;
            if (in.immediate < 0 || pc > record.pc || follows_jumps) {
                s.has_strayed = true;
                record = sf_nmethod_record_from(reader, nmethod, pc + 1);
            }
        }
        if (pc == record.pc) {
            s.end = STRETCH_TO_RECORD;
            s.scope = record.scope;
            break;
        }
    }
    return s;
}
