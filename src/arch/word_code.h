/* For CPUs whose every instruction is a word of 32 bits. */
#ifndef SF_ARCH_WORD_CODE_H
#define SF_ARCH_WORD_CODE_H

#include "safe/reader.h"

typedef uint32_t sf_instruction;

enum { SF_INSTRUCTION_BYTES = 4 };

/* A read that fails gives 0, which is no instruction. */
static inline sf_instruction sf_instruction_at(sf_reader *reader, uintptr_t pc)
{
    return (sf_instruction)sf_read(reader, pc, SF_INSTRUCTION_BYTES);
}

static inline unsigned sf_bits(sf_instruction in, unsigned lowest, unsigned count)
{
    return in >> lowest & ((1U << count) - 1);
}

static inline int64_t sf_signed_bits(sf_instruction in, unsigned lowest, unsigned count)
{
    return (int32_t)(in << (32 - lowest - count)) >> (32 - count);
}

typedef enum {
    SF_FLOW_ON,
    SF_FLOW_BRANCH,
    SF_FLOW_JUMP,
    SF_FLOW_CALL,
    SF_FLOW_JUMP_TO_REGISTER,
    SF_FLOW_CALL_OF_REGISTER,
    SF_FLOW_RETURN,
    SF_FLOW_TRAP,
} sf_flow_kind;

typedef struct {
    sf_flow_kind kind;
    int32_t distance; /* from the instruction to its target, for the three that name one */
} sf_flow;

sf_flow sf_flow_of(sf_instruction in);

static inline bool sf_is_call(sf_flow flow)
{
    return flow.kind == SF_FLOW_CALL || flow.kind == SF_FLOW_CALL_OF_REGISTER;
}

#endif
