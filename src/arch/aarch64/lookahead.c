#include "arch/tracer.h"
#include "effects.h"
#include "frames.h"

enum { DISPATCH_TABLE = 21 }; /* the register of the interpreter that holds it */
enum { FIRST_LINKER_REGISTER = 16, LAST_LINKER_REGISTER = 17 };

static sf_instruction instruction_back(sf_tracer *t, unsigned count)
{
    return sf_instruction_at(t->reader, t->pc - (uintptr_t)count * SF_INSTRUCTION_BYTES);
}

static int return_to(sf_tracer *t, sf_place pc)
{
    return sf_trace_caller(t, pc, t->state.regs[SF_SP], t->state.regs[SF_FP]);
}

/* pc' = lr, sp' = sp, fp' = fp */
int sf_trace_return(sf_tracer *t)
{
    sf_place pc = t->state.regs[SF_LR];
    /* Runtime stubs fill in their return address through fp, and may load it through sp. */
    if (sf_is_runtime_stub(t))
        sf_symbolic_find_store(&t->state, sf_place_plus(sf_place_of(SF_FP), SF_WORD), &pc);
    return return_to(t, pc);
}

/* The stack has been extended for the interpreter, which is told the caller's sp. */
static int call_interpreter(sf_tracer *t, sf_place pc, sf_place fp)
{
    return sf_trace_caller(t, pc, t->state.regs[t->code->caller_sp_register], fp);
}

/* C1 calls some stubs by adr lr and a jump. A deoptimization handler gives its own address so. */
static int jump(sf_tracer *t, uintptr_t target)
{
    uintptr_t at = t->pc - SF_INSTRUCTION_BYTES;
    if (t->code->kind != SF_CODE_COMPILED || sf_range_has(t->range, target))
        return sf_trace_jump(t, target);
    uintptr_t back = sf_constant_before(t->reader, at, SF_LR);
    if (!sf_range_has(t->range, back) || back == sf_last_write(t->reader, at, SF_LR))
        return sf_trace_jump(t, target);
    t->state.regs[SF_LR] = sf_place_unknown();
    return sf_trace_jump(t, back);
}

/* JDK 8 takes sp from fp if an exception comes to the call of a method handle. They are equal
 * there, but on any other way fp may hold anything. */
static int branch(sf_tracer *t, uintptr_t target)
{
    bool skips_move = target == t->pc + SF_INSTRUCTION_BYTES &&
                      instruction_back(t, 0) == 0x910003bf; /* mov sp, fp */
    return skips_move ? sf_trace_jump(t, target) : sf_trace_branch(t, target);
}

/* A choice among cases that all have one frame: adr xn, case; add or sub xn, xn, xm, lsl #k; br xn
 */
static uintptr_t first_case(sf_tracer *t, uintptr_t at, unsigned reg)
{
    uintptr_t choice = sf_last_write(t->reader, at, reg);
    sf_instruction in = choice ? sf_instruction_at(t->reader, choice) : 0;
    bool adds_register = (in & 0xbf000000) == 0x8b000000;
    uintptr_t base = adds_register ? sf_constant_before(t->reader, choice, sf_rn(in)) : 0;
    return sf_range_has(t->range, base) ? base : 0;
}

/* HotSpot's choice of register, and the way it is loaded, say where a stub or the interpreter goes.
 */
static int leave_stub(sf_tracer *t, uintptr_t at, unsigned reg)
{
    const sf_place *regs = t->state.regs;
    sf_code_kind kind = t->code->kind;
    if (reg == SF_LR || (kind == SF_CODE_INTERPRETER && sf_kept_index(reg) < SF_KEPT_REGISTERS))
        return return_to(t, regs[reg]);
    if (kind == SF_CODE_ADAPTERS && instruction_back(t, 3) == 0x910003f4) /* mov x20, sp */
        return call_interpreter(t, regs[SF_LR], regs[SF_FP]);
    /* mov x8, x0: the handler that the JVM has found for C2, whose stub leaves lr spoilt */
    uintptr_t source = sf_is_runtime_stub(t) ? sf_last_write(t->reader, at, reg) : 0;
    if (source && sf_instruction_at(t->reader, source) == 0xaa0003e8)
        return return_to(t, regs[SF_THROWING_PC_REGISTER]);
    return sf_trace_return(t);
}

static int jump_to_register(sf_tracer *t, uintptr_t at, unsigned reg)
{
    uintptr_t target = sf_constant_before(t->reader, at, reg);
    if (target || (target = first_case(t, at, reg)))
        return jump(t, target);
    if (t->code->kind == SF_CODE_LIBRARY) /* only the linker's registers surely make a tail call */
        return reg == FIRST_LINKER_REGISTER || reg == LAST_LINKER_REGISTER ? sf_trace_return(t)
                                                                           : SF_DEAD_END;
    if (t->code->kind == SF_CODE_COMPILED) /* with no frame, it only passes a call on */
        return reg == SF_SCRATCH || !t->code->frame_size ? sf_trace_return(t) : SF_DEAD_END;
    return leave_stub(t, at, reg);
}

static int execute(sf_tracer *t, uintptr_t at, sf_instruction in)
{
    enum { DEOPTIMIZED_CALL = 0xd4a00001 }; /* dcps1, which replaces the nop after each call */
    sf_flow flow = sf_flow_of(in);
    switch (flow.kind) {
    case SF_FLOW_BRANCH:
        return branch(t, at + (uintptr_t)flow.distance);
    case SF_FLOW_JUMP:
        return jump(t, at + (uintptr_t)flow.distance);
    case SF_FLOW_JUMP_TO_REGISTER:
        return jump_to_register(t, at, sf_rn(in));
    case SF_FLOW_CALL:
    case SF_FLOW_CALL_OF_REGISTER:
        t->state.regs[SF_LR] = sf_place_unknown();
        return sf_trace_call(t);
    case SF_FLOW_RETURN: /* retaa names no register */
        return sf_rn(in) >= SF_LR ? sf_trace_return(t) : return_to(t, t->state.regs[sf_rn(in)]);
    case SF_FLOW_ON:
        sf_symbolic_apply(&t->state, t->reader, at, in);
        return SF_TRACE_ON;
    default:
        return t->code->kind == SF_CODE_COMPILED && (in & 0xffe0001f) == DEOPTIMIZED_CALL
                   ? sf_trace_full_frame(t)
                   : SF_DEAD_END;
    }
}

static bool uses_interpreter_frame(sf_tracer *t, sf_instruction in)
{
    unsigned reg = sf_rn(in);
    if (sf_transfer_of(in).size)
        return reg == SF_FP || reg == SF_BCP_REGISTER || reg == DISPATCH_TABLE;
    /* To the next bytecode, by a table, or to one that catches an exception. */
    return sf_flow_of(in).kind == SF_FLOW_JUMP_TO_REGISTER &&
           (reg == SF_RESULT_REGISTER || sf_transfer_of(instruction_back(t, 1)).is_indexed);
}

/* A frame's slots are filled before fp moves to it, all but that of the caller's sp. */
static int watch_method_entry(sf_tracer *t, sf_instruction in)
{
    const sf_place *regs = t->state.regs;
    bool moves_fp =
        (in & 0xffc003ff) == 0x910003fd && sf_constant_added(in) > 0; /* add fp, sp, #n */
    bool stores_caller_sp = (in & 0xffc003ff) == 0xa90003ff &&        /* stp xzr, xn, [sp, #n] */
                            sf_bits(in, 10, 5) == t->code->caller_sp_register;
    if (!moves_fp && !stores_caller_sp)
        return SF_TRACE_ON;
    int result = moves_fp ? call_interpreter(t, regs[SF_LR], regs[SF_FP])
                          : call_interpreter(t, sf_place_load(sf_place_plus(regs[SF_FP], SF_WORD)),
                                             sf_place_load(regs[SF_FP]));
    return result == SF_DEAD_END ? result : SF_AHEAD_METHOD_ENTRY;
}

int sf_trace_step(sf_tracer *t)
{
    uintptr_t at = t->pc;
    sf_instruction in = at % SF_INSTRUCTION_BYTES ? 0 : sf_instruction_at(t->reader, at);
    if (t->code->kind == SF_CODE_INTERPRETER) {
        int result = uses_interpreter_frame(t, in) ? sf_trace_interpreter_frame(t)
                                                   : watch_method_entry(t, in);
        if (result != SF_TRACE_ON)
            return result;
    }
    t->pc += SF_INSTRUCTION_BYTES;
    return execute(t, at, in);
}
