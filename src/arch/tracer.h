/* What looking ahead is on every CPU: the search for a path, and what its end says of the frame.
 * The CPU's own lookahead.c says what each instruction does, by the two functions at the end. */
#ifndef SF_ARCH_TRACER_H
#define SF_ARCH_TRACER_H

#include "arch/lookahead.h"
#include "arch/symbolic.h"

/* What one instruction leads to: a member of sf_ahead, or one of these. */
enum { SF_TRACE_ON = -1, SF_DEAD_END = SF_AHEAD_NOTHING };

enum { SF_MAX_PATHS = 16, SF_BRANCH_BITS = 512 };

typedef struct {
    sf_reader *reader;
    const sf_code *code;
    sf_row *row;
    sf_range range;
    uintptr_t pc;
    uintptr_t full_frame_pc;
    int paths_left;
    sf_symbolic state;
    /* Each branch goes the other way than last time. That leaves every loop, and makes each new
     * path differ from those that led nowhere. */
    uint8_t take_branch[SF_BRANCH_BITS / 8];
} sf_tracer;

/* The stubs through which compiled code calls the JVM. */
static inline bool sf_is_runtime_stub(const sf_tracer *t)
{
    return t->code->kind == SF_CODE_STUB && t->code->frame_size;
}

static inline bool sf_is_last_resort(const sf_tracer *t)
{
    return t->paths_left <= SF_MAX_PATHS / 2;
}

/* These end a path. */
int sf_trace_caller(sf_tracer *t, sf_place pc, sf_place sp, sf_place fp);
int sf_trace_full_frame(sf_tracer *t);

/* These may end it. `t->pc` is past the instruction. A call spoils only the result's register. */
int sf_trace_jump(sf_tracer *t, uintptr_t target);
int sf_trace_branch(sf_tracer *t, uintptr_t target);
int sf_trace_call(sf_tracer *t);

/* The interpreter's frames have no fixed size, so its code is followed until it uses its own. This
 * ends the path there, unless fp is that of a frame made for a call of C code. */
int sf_trace_interpreter_frame(sf_tracer *t);

/* Takes the instruction at `t->pc`. */
int sf_trace_step(sf_tracer *t);

/* Ends a path at a return. A jump to another function counts as one. */
int sf_trace_return(sf_tracer *t);

#endif
