/* The generated code that freezes and thaws continuations. It moves sp between frames that are not
 * callers of each other, so looking ahead alone would be misled. Each CPU has its own. */
#ifndef SF_ARCH_CONTINUATION_CODE_H
#define SF_ARCH_CONTINUATION_CODE_H

#include "safe/reader.h"

/* The first place in some code that loads sp with the thread's newest entry. All 0 if there is
 * none.
 */
typedef struct {
    sf_range way_out; /* from that instruction through the next return */
    uint32_t offset;  /* of the entry's field in the JavaThread */
} sf_entry_load;

sf_entry_load sf_find_entry_load(sf_reader *reader, sf_range code);

/* Since JDK 24 the JVM can freeze a thread that must wait. The code that called it then finds an
 * address in the JavaThread, clears that field and jumps there, leaving its frames behind. The
 * first gives the field's offset, or 0, from mapped code. The second knows those two instructions.
 */
uint32_t sf_find_preemption_field(sf_range interpreter);
bool sf_leaves_preempted(sf_reader *reader, uintptr_t pc, uint32_t field);

/* What the stubs that thaw have done so far. */
typedef enum {
    SF_THAW_AHEAD,  /* all the frames are in the heap */
    SF_THAW_BEGUN,  /* the innermost may have left it, and cannot be found on the stack yet */
    SF_THAW_TAKEN,  /* sp is that of the innermost, whose pc and fp are just below */
    SF_THAW_BEHIND, /* the code leads to its caller, as any other does */
} sf_thaw_stage;

/* `is_in_call` says that `pc` is where C code will return to. */
sf_thaw_stage sf_thaw_stage_at(sf_reader *reader, sf_range stubs, uintptr_t pc, bool is_in_call);

#endif
