#include "arch/tracer.h"
#include "frames.h"

/* The longest stubs, such as unrolled SHA rounds, run a few thousand instructions straight. */
enum { MAX_INSTRUCTIONS = 16384 };

SF_HOT SF_OWN_FRAME int sf_trace_caller(sf_tracer *t, sf_place pc, sf_place sp, sf_place fp)
{
    t->row->rule = (sf_rule){pc, sp, fp};
    for (unsigned i = 0; i < SF_KEPT_REGISTERS; i++)
        t->row->kept[i] = t->state.regs[sf_kept_register(i)];
    /* A deoptimization handler returns to itself, so compiled code may lack the pc. */
    bool has_pc = sf_place_is_known(pc) || t->code->kind == SF_CODE_COMPILED;
    return has_pc && sf_place_is_known(fp) ? SF_AHEAD_CALLER : SF_DEAD_END;
}

/* sp' = sp + frame size, and pc' and fp' are in their slots beside that. */
SF_HOT SF_OWN_FRAME int sf_trace_full_frame(sf_tracer *t)
{
    sf_place sp = sf_place_plus(t->state.regs[SF_SP], t->code->frame_size);
    return sf_trace_caller(t, sf_symbolic_load(&t->state, sf_place_plus(sp, SF_RETURN_PC_SLOT)), sp,
                           sf_symbolic_load(&t->state, sf_place_plus(sp, SF_SAVED_FP_SLOT)));
}

/* Stubs and the interpreter mostly leave their own code in order to throw, and other paths say more
 * about the frame. So for them it is the last resort. */
static int jump_out(sf_tracer *t, uintptr_t target)
{
    if (t->code->kind != SF_CODE_COMPILED && !sf_is_last_resort(t))
        return SF_DEAD_END;
    t->range = t->code->code_at ? t->code->code_at(t->reader, target) : (sf_range){0};
    t->pc = target;
    return t->range.size ? SF_TRACE_ON : sf_trace_return(t);
}

SF_HOT SF_OWN_FRAME int sf_trace_jump(sf_tracer *t, uintptr_t target)
{
    if (!sf_range_has(t->range, target))
        return jump_out(t, target);
    t->pc = target;
    if (t->code->next_full_frame)
        t->full_frame_pc = t->code->next_full_frame(t->code, t->reader, target);
    return SF_TRACE_ON;
}

int sf_trace_branch(sf_tracer *t, uintptr_t target)
{
    unsigned index = (t->pc - t->code->range.begin) / SF_SHORTEST_BRANCH % SF_BRANCH_BITS;
    uint8_t bit = (uint8_t)(1U << index % 8);
    bool taken = t->take_branch[index / 8] & bit;
    t->take_branch[index / 8] ^= bit;
    return taken ? sf_trace_jump(t, target) : SF_TRACE_ON;
}

int sf_trace_call(sf_tracer *t)
{
    if (t->code->kind == SF_CODE_LIBRARY)
        return SF_DEAD_END;
    if (t->code->kind == SF_CODE_DEOPTIMIZATION)
        return sf_trace_full_frame(t);
    t->state.regs[SF_RESULT_REGISTER] = sf_place_unknown();
    return SF_TRACE_ON;
}

int sf_trace_interpreter_frame(sf_tracer *t)
{
    sf_place fp = t->state.regs[SF_FP];
    if (!sf_place_is_known(fp) || (fp.reg == SF_SP && fp.loads == 0))
        return SF_TRACE_ON;
    t->row->rule.fp = fp;
    return SF_AHEAD_INTERPRETER_FRAME;
}

static int step(sf_tracer *t)
{
    int result = sf_range_has(t->range, t->pc) ? sf_trace_step(t) : SF_DEAD_END;
    return result == SF_TRACE_ON && t->pc == t->full_frame_pc ? sf_trace_full_frame(t) : result;
}

SF_HOT SF_OWN_FRAME sf_ahead sf_look_ahead(sf_reader *reader, const sf_code *code, uintptr_t pc,
                                           sf_row *row)
{
    sf_tracer t;
    t.reader = reader;
    t.code = code;
    t.row = row;
    t.full_frame_pc = 0;
    memset(t.take_branch, 0, sizeof t.take_branch);
    int budget = MAX_INSTRUCTIONS;
    for (t.paths_left = SF_MAX_PATHS; t.paths_left > 0 && budget > 0; t.paths_left--) {
        sf_symbolic_start(&t.state);
        t.range = code->range;
        if (sf_is_runtime_stub(&t)) /* it may be a handler's address, bound for the return slot */
            t.state.regs[SF_RESULT_REGISTER] = sf_place_unknown();
        int result = sf_trace_jump(&t, pc);
        while (result == SF_TRACE_ON && budget-- > 0)
            result = step(&t);
        if (result != SF_TRACE_ON && result != SF_DEAD_END)
            return (sf_ahead)result;
    }
    return SF_AHEAD_NOTHING;
}
