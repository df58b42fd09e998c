/* Splits one x86-64 instruction into its fields. It knows the format of every instruction, and
 * which ones jump. A decoding library would not do: this runs in signal handlers, in a library that
 * needs libc alone. */
#ifndef SF_ARCH_DECODE_H
#define SF_ARCH_DECODE_H

#include <stdbool.h>
#include <stdint.h>

/* The decoder may look at this many bytes, whatever the instruction's length. */
enum { SF_DECODE_BYTES = 32 };

/* Opcodes after the escape byte 0F count from SF_ESCAPED. Three-byte opcodes and vector encodings
 * all become SF_VECTOR_OPCODE: none of them changes sp, fp or the flow of control. */
enum { SF_ESCAPED = 0x100, SF_VECTOR_OPCODE = 0x200 };

typedef struct {
    int32_t displacement;
    int32_t immediate; /* sign-extended; the low half of a 64-bit one */
    uint16_t opcode;
    uint8_t length;
    uint8_t reg;  /* ModRM.reg: a register, or in its low three bits more of the opcode */
    uint8_t base; /* ModRM.rm, a memory operand's base, or the register within the opcode */
    bool wide;    /* REX.W */
    bool memory;  /* the operand is [base + displacement], not `base` itself */
    bool indexed; /* and an index register is added */
} sf_instruction;

/* Returns false for bytes that are no instruction. `base` is SF_NO_REGISTER for an absolute or
 * pc-relative operand. */
bool sf_decode(const uint8_t bytes[SF_DECODE_BYTES], sf_instruction *instruction);

/* jcc, short or near */
static inline bool sf_is_branch(const sf_instruction *in)
{
    return in->opcode >> 4 == 0x7 || in->opcode >> 4 == (SF_ESCAPED + 0x80) >> 4;
}

static inline bool sf_is_direct_jump(const sf_instruction *in)
{
    return in->opcode == 0xe9 || in->opcode == 0xeb;
}

/* ff /4 */
static inline bool sf_is_indirect_jump(const sf_instruction *in)
{
    return in->opcode == 0xff && (in->reg & 7) == 4;
}

/* e8, or ff /2 */
static inline bool sf_is_call(const sf_instruction *in)
{
    return in->opcode == 0xe8 || (in->opcode == 0xff && (in->reg & 7) == 2);
}

static inline bool sf_is_return(const sf_instruction *in)
{
    return in->opcode == 0xc3;
}

#endif
