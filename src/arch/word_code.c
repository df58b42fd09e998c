/* The part of lookahead.h that is the same on each CPU of word_code.h. */
#include "arch/lookahead.h"

#if SF_HAS_WORD_CODE
#include "arch/word_code.h"

bool sf_follows_call(sf_reader *reader, uintptr_t pc)
{
    return pc % SF_INSTRUCTION_BYTES == 0 &&
           sf_is_call(sf_flow_of(sf_instruction_at(reader, pc - SF_INSTRUCTION_BYTES)));
}

uintptr_t sf_direct_callee(sf_reader *reader, uintptr_t pc)
{
    uintptr_t call = pc - SF_INSTRUCTION_BYTES;
    sf_flow flow = sf_flow_of(pc % SF_INSTRUCTION_BYTES ? 0 : sf_instruction_at(reader, call));
    return flow.kind == SF_FLOW_CALL ? call + (uintptr_t)(intptr_t)flow.distance : 0;
}

/* No walk needs it: on aarch64 every caller saves fp, and on ppc64le the back chain gives it. */
int64_t sf_look_behind(sf_reader *reader, uintptr_t function, uintptr_t return_pc)
{
    (void)reader, (void)function, (void)return_pc;
    return -1;
}
#endif
