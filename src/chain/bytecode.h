/* Splits bytecode, as HotSpot has rewritten it, into instructions. */
#ifndef CHAIN_BYTECODE_H
#define CHAIN_BYTECODE_H

#include "hotspot/method.h"

/* The letters are those of the table in bytecode.c. */
typedef enum {
    BYTECODE_PLAIN = '.',
    BYTECODE_DATA = 'd',   /* reads or writes a field or an array, at an offset from its start */
    BYTECODE_OBJECT = 'o', /* reads a header, or stores a reference in an array */
    BYTECODE_IF = 'i',
    BYTECODE_GOTO = 'g',
    BYTECODE_SWITCH = 's',
    BYTECODE_RETURN = 'r',
    BYTECODE_THROW = 't',
    BYTECODE_CALL = 'c',
    BYTECODE_VIRTUAL_CALL = 'v',
    BYTECODE_DYNAMIC_CALL = 'y', /* of an interface, a method handle or a call site */
    BYTECODE_UNKNOWN = 'x',      /* a subroutine, a breakpoint, or no bytecode */
} bytecode_kind;

typedef struct {
    bytecode_kind kind;
    uint32_t bci, length;
    uintptr_t address;
    /* Where its jump offsets are. A switch has a default besides. */
    uintptr_t default_jump, jumps;
    uint32_t jump_count, jump_stride, jump_width;
} bytecode;

bytecode bytecode_at(sf_reader *reader, const sf_method *method, uint32_t bci);

/* Whether the instruction at `bci` can be the next to run, if no exception is thrown. */
bool bytecode_leads_to(sf_reader *reader, const bytecode *code, uint32_t bci);

static inline bool bytecode_is_branch(bytecode_kind kind)
{
    return kind == BYTECODE_IF || kind == BYTECODE_GOTO || kind == BYTECODE_SWITCH;
}

static inline bool bytecode_is_call(bytecode_kind kind)
{
    return kind == BYTECODE_CALL || kind == BYTECODE_VIRTUAL_CALL || kind == BYTECODE_DYNAMIC_CALL;
}

#endif
