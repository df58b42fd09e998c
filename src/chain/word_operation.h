/* What operations have in common on the CPUs of arch/word_code.h. */
#ifndef CHAIN_WORD_OPERATION_H
#define CHAIN_WORD_OPERATION_H

#include "arch/word_code.h"
#include "chain/operation.h"

static inline operation operation_of_flow(sf_flow flow, uintptr_t pc)
{
    static const uint8_t flows[] = {[SF_FLOW_BRANCH] = BRANCHES,
                                    [SF_FLOW_JUMP] = JUMPS,
                                    [SF_FLOW_JUMP_TO_REGISTER] = IS_LOST,
                                    [SF_FLOW_RETURN] = RETURNS,
                                    [SF_FLOW_TRAP] = IS_LOST};
    return (operation){.length = SF_INSTRUCTION_BYTES,
                       .flow = flows[flow.kind],
                       .target = pc + (uintptr_t)flow.distance};
}

#endif
