/* The fields of an aarch64 instruction, and the few kinds that matter to a walk. The encodings are
 * those of the Arm Architecture Reference Manual, part C4. */
#ifndef SF_ARCH_DECODE_H
#define SF_ARCH_DECODE_H

#include "arch/word_code.h"

enum { SF_ZERO_REGISTER = 31 };

/* The two registers that HotSpot's assembler takes for its own ends. */
enum { SF_SCRATCH = 8, SF_SECOND_SCRATCH = 9 };

/* The destination, or what is loaded or stored; the first operand or base; the second operand. */
static inline unsigned sf_rd(sf_instruction in)
{
    return sf_bits(in, 0, 5);
}

static inline unsigned sf_rn(sf_instruction in)
{
    return sf_bits(in, 5, 5);
}

static inline unsigned sf_rm(sf_instruction in)
{
    return sf_bits(in, 16, 5);
}

/* mov xd, xm, where neither is sp */
static inline bool sf_is_move(sf_instruction in)
{
    return (in & 0xffe0ffe0) == 0xaa0003e0;
}

/* add or sub xd, xn, #constant, which is also the move to or from sp */
static inline bool sf_adds_constant(sf_instruction in)
{
    return (in & 0xbf800000) == 0x91000000;
}

static inline int64_t sf_constant_added(sf_instruction in)
{
    int64_t size = (int64_t)sf_bits(in, 10, 12) << 12 * sf_bits(in, 22, 1);
    return sf_bits(in, 30, 1) ? -size : size;
}

/* A load or store of one register or two, at [rn + offset] or [rn + rm]. */
typedef struct {
    int32_t offset;
    int16_t step; /* what is added to rn */
    uint8_t size; /* of each register, in bytes; 0 for any other instruction */
    bool is_pair, is_load, is_vector, is_indexed;
} sf_transfer;

sf_transfer sf_transfer_of(sf_instruction in);

/* The last instruction before `pc` that wrote a register, if straight code leads from there; else
 * 0. Looking back, and not ahead, gives the same answer from within a sequence as from before it.
 */
uintptr_t sf_last_write(sf_reader *reader, uintptr_t pc, unsigned reg);

/* The constant that the instructions before `pc` have built in a register, or 0. */
uint64_t sf_constant_before(sf_reader *reader, uintptr_t pc, unsigned reg);

#endif
