#include "native/leaf_caller.h"

#include "arch/lookahead.h"
#include "native/eh_frame.h"
#include "native/module.h"
#include "safe/hints.h"

/* On ppc64le, a call from the same library skips a function's first two instructions. */
enum { INSTRUCTION = 4, SKIPPED_BY_LOCAL_CALL = 2 * INSTRUCTION, LONGEST_CALLER = 1024 };

static uintptr_t after_call_of(sf_reader *reader, uintptr_t leaf, uintptr_t caller)
{
    for (uintptr_t pc = caller + INSTRUCTION; pc < caller + LONGEST_CALLER; pc += INSTRUCTION)
        if (sf_direct_callee(reader, pc) - leaf <= SKIPPED_BY_LOCAL_CALL)
            return pc;
    return 0;
}

SF_RARE uintptr_t sf_leaf_return_address(sf_reader *reader, uintptr_t pc, uintptr_t outer,
                                         sf_place *saved)
{
    sf_module module;
    uintptr_t callee = sf_direct_callee(reader, outer);
    if (!callee || !sf_module_find(reader, pc - 1, &module))
        return 0;
    sf_range table = module.eh_frame_hdr;
    uintptr_t leaf = sf_eh_frame_function(reader, table, pc - 1);
    uintptr_t caller = sf_eh_frame_function(reader, table, callee);
    uintptr_t found = leaf && caller ? after_call_of(reader, leaf, caller) : 0;
    sf_row row;
    if (!found || sf_eh_frame_function(reader, table, found - 1) != caller ||
        sf_eh_frame_rule(reader, table, found - 1, &row, &(sf_range){0}) != SF_UNWIND_CALLER)
        return 0;
    *saved = row.rule.pc;
    return found;
}
