/* The fields of a ppc64le instruction, and the few kinds that matter to a walk. The encodings are
 * those of the Power ISA, book I. */
#ifndef SF_ARCH_DECODE_H
#define SF_ARCH_DECODE_H

#include "arch/word_code.h"

enum {
    SF_OP_PREFIX = 1,
    SF_OP_ADDI = 14,
    SF_OP_ADDIS = 15,
    SF_OP_ORI = 24,
    SF_OP_ORIS = 25,
    SF_OP_EXTENDED = 31,
};

/* Extended opcodes. */
enum { SF_SUBF = 40, SF_ADD = 266, SF_MFSPR = 339, SF_OR = 444, SF_MTSPR = 467 };

/* HotSpot's compiled code keeps the code cache's first address in it. */
enum { SF_CACHE_REGISTER = 29 };

static inline unsigned sf_opcode(sf_instruction in)
{
    return in >> 26;
}

static inline bool sf_is_extended(sf_instruction in, unsigned opcode)
{
    return sf_opcode(in) == SF_OP_EXTENDED && sf_bits(in, 1, 10) == opcode;
}

/* The first is what is loaded or stored, the result of arithmetic, and the source of logic. */
static inline unsigned sf_rt(sf_instruction in)
{
    return sf_bits(in, 21, 5);
}

static inline unsigned sf_ra(sf_instruction in)
{
    return sf_bits(in, 16, 5);
}

static inline unsigned sf_rb(sf_instruction in)
{
    return sf_bits(in, 11, 5);
}

/* What addi or addis adds. */
static inline int64_t sf_constant_added(sf_instruction in)
{
    return sf_signed_bits(in, 0, 16) * (sf_opcode(in) == SF_OP_ADDIS ? 1 << 16 : 1);
}

/* A jump to a register, or a return, that may not be taken. */
static inline bool sf_is_conditional(sf_instruction in)
{
    return (sf_rt(in) & 0x14) != 0x14;
}

/* td, tw, tdi or twi, whatever its condition. */
static inline bool sf_may_trap(sf_instruction in)
{
    return in >> 27 == 1 || sf_is_extended(in, 4) || sf_is_extended(in, 68);
}

/* A copy of one register to another, lr and ctr among them. `to` is SF_REGISTERS for any other
 * instruction. */
typedef struct {
    unsigned to, from;
} sf_move;

sf_move sf_move_of(sf_instruction in);

/* A load or store of rt, at [ra + offset] or [ra + rb]. As ra, r0 stands for 0. */
typedef struct {
    int16_t offset;
    uint8_t size; /* in bytes; 0 for any other instruction */
    bool is_load, is_vector, is_indexed, is_atomic;
    bool updates; /* ra takes the address */
} sf_transfer;

sf_transfer sf_transfer_of(sf_instruction in);

/* stdu or stdux at sp: it makes a frame, or changes the size of one. */
static inline bool sf_moves_sp_with_chain(sf_instruction in)
{
    sf_transfer transfer = sf_transfer_of(in);
    return transfer.updates && !transfer.is_load && sf_ra(in) == SF_SP;
}

/* The registers that an instruction writes, as bits. */
uint64_t sf_written_by(sf_instruction in);

/* The last instruction before `pc` that wrote a register, if straight code leads from there; else
 * 0. Looking back, and not ahead, gives the same answer from within a sequence as from before it.
 */
uintptr_t sf_last_write(sf_reader *reader, uintptr_t pc, unsigned reg);

/* The constant that the instructions before `pc` have built in a register, or 0. `cache` is the
 * value of SF_CACHE_REGISTER, or 0 if that is not known. */
uint64_t sf_constant_before(sf_reader *reader, uintptr_t pc, unsigned reg, uintptr_t cache);

#endif
