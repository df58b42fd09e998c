#include "arch/tracer.h"
#include "effects.h"
#include "frames.h"
#include "preemption.h"

enum { LINKER_REGISTER = 12, EXPRESSION_STACK = 15 };

/* `t->pc` is past the instruction that is being taken, which is number 1. */
static sf_instruction instruction_back(sf_tracer *t, unsigned count)
{
    return sf_instruction_at(t->reader, t->pc - (uintptr_t)count * SF_INSTRUCTION_BYTES);
}

static uintptr_t last_write(sf_tracer *t, unsigned reg)
{
    return sf_last_write(t->reader, t->pc - SF_INSTRUCTION_BYTES, reg);
}

/* 0 for an address of 0. */
static sf_instruction instruction_at(sf_tracer *t, uintptr_t at)
{
    return at ? sf_instruction_at(t->reader, at) : 0;
}

static int return_to(sf_tracer *t, sf_place pc)
{
    return sf_trace_caller(t, pc, t->state.regs[SF_SP], t->state.regs[SF_FP]);
}

/* The return address in the frame at sp. */
static sf_place saved_pc(const sf_tracer *t)
{
    return sf_symbolic_load(&t->state, sf_place_plus(t->state.regs[SF_SP], SF_RETURN_PC_SLOT));
}

/* pc' = lr, sp' = sp, fp' = fp */
int sf_trace_return(sf_tracer *t)
{
    return return_to(t, t->state.regs[SF_LR]);
}

/* The caller's frame has been resized for the interpreter, which is told its former sp. */
static int call_interpreter(sf_tracer *t, sf_place pc)
{
    return sf_trace_caller(t, pc, t->state.regs[t->code->caller_sp_register], t->state.regs[SF_FP]);
}

/* To pass an exception on, code returns to the handler that the JVM has found, and gives it the
 * true return address: mtlr r3; mr r4, rn; blr. */
static int take_return(sf_tracer *t)
{
    if (t->code->kind == SF_CODE_LIBRARY)
        return sf_trace_return(t);
    if (sf_preempted_field(t->reader, t->pc - SF_INSTRUCTION_BYTES))
        return SF_DEAD_END;
    sf_move link = sf_move_of(instruction_at(t, last_write(t, SF_LR)));
    sf_move pc = sf_move_of(instruction_at(t, last_write(t, SF_THROWING_PC_REGISTER)));
    bool throws =
        link.to == SF_LR && link.from == SF_RESULT_REGISTER && pc.to == SF_THROWING_PC_REGISTER;
    return return_to(t, t->state.regs[throws ? SF_THROWING_PC_REGISTER : SF_LR]);
}

/* What computed the value that went to ctr. */
static uintptr_t source_of_target(sf_tracer *t)
{
    uintptr_t at = last_write(t, SF_CTR);
    return at ? sf_last_write(t->reader, at, sf_rt(instruction_at(t, at))) : 0;
}

/* The interpreter enters OSR code by mtlr, mtctr and bctr. Its signature handler adds an index to
 * the address of its first case. Every other jump leaves the frame as it is. */
static int jump_in_interpreter(sf_tracer *t)
{
    if (sf_move_of(instruction_back(t, 3)).to == SF_LR)
        return sf_trace_return(t);
    uintptr_t at = source_of_target(t);
    sf_instruction source = instruction_at(t, at);
    uintptr_t cases =
        sf_is_extended(source, SF_ADD) ? sf_constant_before(t->reader, at, sf_rb(source), 0) : 0;
    if (sf_range_has(t->range, cases))
        return sf_trace_jump(t, cases);
    int result = sf_trace_interpreter_frame(t);
    return result == SF_TRACE_ON ? SF_DEAD_END : result;
}

/* With -XX:-UseSIGTRAP, a poll at a return spoils lr, and notes its own pc by std r12, n(r16). */
static bool leaves_from_poll(sf_tracer *t)
{
    enum { FARTHEST = 6 };
    for (unsigned count = 2; count <= FARTHEST; count++)
        if (instruction_back(t, count) >> 16 == 0xf990)
            return true;
    return false;
}

/* C1 leaves its frame to the stub that unwinds it, whose address it builds in r0. */
static int jump_from_compiled(sf_tracer *t)
{
    sf_instruction source = instruction_at(t, source_of_target(t));
    if (!sf_is_extended(source, SF_ADD) || sf_rt(source) != 0 || sf_rb(source) != SF_CACHE_REGISTER)
        return sf_trace_return(t);
    return leaves_from_poll(t) ? return_to(t, saved_pc(t)) : sf_trace_full_frame(t);
}

static int jump_to_register(sf_tracer *t)
{
    sf_code_kind kind = t->code->kind;
    if (kind == SF_CODE_LIBRARY) /* any but a tail call is a switch */
        return sf_rt(instruction_at(t, last_write(t, SF_CTR))) == LINKER_REGISTER
                   ? sf_trace_return(t)
                   : SF_DEAD_END;
    if (kind == SF_CODE_COMPILED)
        return jump_from_compiled(t);
    uintptr_t target =
        sf_constant_before(t->reader, t->pc - SF_INSTRUCTION_BYTES, SF_CTR, t->code->cache);
    if (target)
        return sf_trace_jump(t, target);
    if (kind == SF_CODE_INTERPRETER)
        return jump_in_interpreter(t);
    if (kind == SF_CODE_ADAPTERS && last_write(t, EXPRESSION_STACK))
        return call_interpreter(t, t->state.regs[SF_LR]);
    return sf_trace_return(t);
}

static bool makes_frame(sf_instruction in)
{
    return sf_moves_sp_with_chain(in) && sf_rt(in) == SF_SP;
}

static bool is_in_prologue(sf_tracer *t)
{
    enum { LONGEST = 16 };
    for (uintptr_t at = t->pc; at < t->pc + LONGEST * SF_INSTRUCTION_BYTES;
         at += SF_INSTRUCTION_BYTES) {
        sf_instruction in = sf_range_has(t->range, at) ? sf_instruction_at(t->reader, at) : 0;
        if (makes_frame(in) || sf_flow_of(in).kind != SF_FLOW_ON || sf_move_of(in).from == SF_LR)
            return makes_frame(in);
    }
    return false;
}

/* When code is given up, a trap replaces its first instruction, and the one after each call. */
static int trap(sf_tracer *t)
{
    if (t->code->kind != SF_CODE_COMPILED)
        return SF_DEAD_END;
    if (is_in_prologue(t))
        return sf_trace_return(t);
    return sf_is_call(sf_flow_of(instruction_back(t, 2))) ? sf_trace_full_frame(t) : SF_DEAD_END;
}

/* C2 saves its return address just after it has made its frame, through a copy of the old sp. */
static void note_copy_of_sp(sf_tracer *t, sf_instruction in)
{
    sf_transfer transfer = sf_transfer_of(in);
    if (t->code->frame_size && transfer.offset == SF_RETURN_PC_SLOT && !transfer.is_load &&
        sf_ra(in) != SF_SP && makes_frame(instruction_back(t, 2)))
        t->state.regs[sf_ra(in)] = sf_place_plus(t->state.regs[SF_SP], t->code->frame_size);
}

/* A way out that may not be taken, and leads nowhere, leaves the other. */
static int unless_optional(sf_instruction in, int result)
{
    return result == SF_DEAD_END && sf_is_conditional(in) ? SF_TRACE_ON : result;
}

static int execute(sf_tracer *t, uintptr_t at, sf_instruction in)
{
    sf_flow flow = sf_flow_of(in);
    switch (flow.kind) {
    case SF_FLOW_BRANCH:
        return sf_trace_branch(t, at + (uintptr_t)flow.distance);
    case SF_FLOW_JUMP:
        return sf_trace_jump(t, at + (uintptr_t)flow.distance);
    case SF_FLOW_JUMP_TO_REGISTER:
        return sf_is_conditional(in) ? SF_TRACE_ON : jump_to_register(t);
    case SF_FLOW_CALL:
    case SF_FLOW_CALL_OF_REGISTER:
        t->state.regs[SF_LR] = sf_place_unknown();
        return sf_trace_call(t);
    case SF_FLOW_RETURN:
        return unless_optional(in, take_return(t));
    case SF_FLOW_ON:
        note_copy_of_sp(t, in);
        sf_symbolic_apply(&t->state, t->reader, at, in);
        return SF_TRACE_ON;
    default:
        return trap(t);
    }
}

static bool uses_interpreter_frame(const sf_tracer *t, sf_instruction in, sf_transfer transfer)
{
    const sf_place *regs = t->state.regs;
    return sf_ra(in) == SF_BCP_REGISTER || (transfer.offset < 0 && sf_ra(in) != SF_SP &&
                                            sf_place_equal(regs[sf_ra(in)], regs[SF_FP]));
}

/* On entry, the interpreter resizes its caller's frame and saves the return address there. Then it
 * fills its own slots, and makes its frame: the only one whose size is in a register. */
static int watch_interpreter(sf_tracer *t, sf_instruction in)
{
    sf_transfer transfer = sf_transfer_of(in);
    if (!transfer.size)
        return SF_TRACE_ON;
    if (uses_interpreter_frame(t, in, transfer))
        return sf_trace_interpreter_frame(t);
    bool saves_pc =
        !transfer.is_load && sf_ra(in) == SF_SP && transfer.offset == SF_RETURN_PC_SLOT &&
        sf_moves_sp_with_chain(instruction_back(t, 2)) && !makes_frame(instruction_back(t, 2));
    if (!saves_pc && !(makes_frame(in) && transfer.is_indexed))
        return SF_TRACE_ON;
    int result = call_interpreter(t, saves_pc ? t->state.regs[sf_rt(in)] : saved_pc(t));
    return result == SF_DEAD_END ? result : SF_AHEAD_METHOD_ENTRY;
}

int sf_trace_step(sf_tracer *t)
{
    uintptr_t at = t->pc;
    if (at % SF_INSTRUCTION_BYTES)
        return SF_DEAD_END;
    sf_instruction in = sf_instruction_at(t->reader, at);
    t->pc += SF_INSTRUCTION_BYTES;
    /* POWER10's long instructions never touch a frame's links. */
    if (sf_opcode(in) == SF_OP_PREFIX) {
        t->pc += SF_INSTRUCTION_BYTES;
        return SF_TRACE_ON;
    }
    int result = t->code->kind == SF_CODE_INTERPRETER ? watch_interpreter(t, in) : SF_TRACE_ON;
    return result == SF_TRACE_ON ? execute(t, at, in) : result;
}
