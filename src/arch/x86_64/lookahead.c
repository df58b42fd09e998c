#include "arch/tracer.h"
#include "effects.h"
#include "frames.h"

/* pc' = [sp], sp' = sp + 8, fp' = fp. */
int sf_trace_return(sf_tracer *t)
{
    sf_place pc = sf_symbolic_pop(&t->state);
    /* Runtime stubs fill in their return address through fp, and pop it through sp. */
    if (sf_is_runtime_stub(t))
        sf_symbolic_find_store(&t->state, sf_place_plus(sf_place_of(SF_RBP), SF_WORD), &pc);
    return sf_trace_caller(t, pc, t->state.regs[SF_RSP], t->state.regs[SF_RBP]);
}

/* The same, but the stack has been extended for the interpreter, which is told the caller's sp. */
static int found_interpreter_call(sf_tracer *t)
{
    sf_place pc = sf_symbolic_pop(&t->state);
    return sf_trace_caller(t, pc, t->state.regs[SF_R13], t->state.regs[SF_RBP]);
}

/* HotSpot's choice of register says what the jump is. */
static int jump_to_register(sf_tracer *t, const sf_instruction *in)
{
    const sf_place *regs = t->state.regs;
    unsigned target = in->base;
    bool after_pop_rdx = sf_read(t->reader, t->pc - in->length - 1, 1) == 0x5a;
    if (target == SF_RBX || target == SF_R8 || after_pop_rdx) /* to an exception handler */
        return sf_trace_caller(t, regs[SF_THROWING_PC_REGISTER], regs[SF_RSP], regs[SF_RBP]);
    if (target == SF_R10) /* too far for a direct jump */
        return sf_is_last_resort(t) ? sf_trace_return(t) : SF_DEAD_END;
    if (target == SF_RCX && t->code->kind == SF_CODE_ADAPTERS)
        return found_interpreter_call(t);
    if (target == SF_RCX || t->code->kind == SF_CODE_INTERPRETER) /* a popped return address */
        return sf_trace_caller(t, regs[target], regs[SF_RSP], regs[SF_RBP]);
    return sf_trace_return(t);
}

static int jump_indirectly(sf_tracer *t, const sf_instruction *in)
{
    if (t->code->kind == SF_CODE_LIBRARY) /* only a jump through the GOT is surely a tail call */
        return in->memory && !in->indexed && in->base == SF_NO_REGISTER ? sf_trace_return(t)
                                                                        : SF_DEAD_END;
    if (!in->memory)
        return jump_to_register(t, in);
    if (!in->indexed)
        return sf_trace_return(t);
    /* Through a table: a Java switch, or a stub's choice among cases that all lie ahead. */
    return t->code->kind == SF_CODE_COMPILED ? sf_trace_full_frame(t) : SF_DEAD_END;
}

static int call(sf_tracer *t, const sf_instruction *in)
{
    if (in->opcode != 0xe8 || in->immediate != 0)
        return sf_trace_call(t);
    sf_symbolic_push(&t->state, sf_place_unknown()); /* e8 00 00 00 00: pushes its own address */
    return SF_TRACE_ON;
}

static int execute(sf_tracer *t, const sf_instruction *in)
{
    uintptr_t target = t->pc + (uintptr_t)(intptr_t)in->immediate;
    switch (in->opcode) {
    case 0x70 ... 0x7f: /* jcc */
    case 0xe0 ... 0xe3: /* loop, jrcxz */
    case SF_ESCAPED + 0x80 ... SF_ESCAPED + 0x8f:
        return sf_trace_branch(t, target);
    case 0xe9:
    case 0xeb:
        return sf_trace_jump(t, target);
    case 0xe8:
        return call(t, in);
    case 0xc3:
        return sf_trace_return(t);
    case 0xcc:              /* int3 */
    case 0xf4:              /* hlt */
    case SF_ESCAPED + 0x0b: /* ud2 */
        return SF_DEAD_END;
    case SF_ESCAPED + 0xff: /* ud0, which replaces the nop after each call of deoptimized code */
        return t->code->kind == SF_CODE_COMPILED ? sf_trace_full_frame(t) : SF_DEAD_END;
    case 0xff:
        if (sf_is_call(in))
            return call(t, in);
        if (sf_is_indirect_jump(in))
            return jump_indirectly(t, in);
        break;
    default:
        break;
    }
    sf_symbolic_apply(&t->state, in);
    return SF_TRACE_ON;
}

static bool uses_interpreter_frame(sf_tracer *t, const sf_instruction *in)
{
    bool dispatches = in->opcode == 0xff && in->indexed; /* 41 ff 24 da: jmp [r10 + rbx * 8] */
    /* 52: push rdx; ff e0: jmp rax, to the bytecode that catches an exception */
    bool catches = in->opcode == 0xff && sf_read(t->reader, t->pc - 1, 3) == 0xe0ff52;
    bool leaves = in->opcode == 0xc9;
    /* e8 05 00 00 00: call over a jump, into the VM. If that throws, other code lies beyond. */
    bool calls_vm = in->opcode == 0xe8 && in->immediate == 5;
    return dispatches || catches || leaves || calls_vm || (in->memory && in->base == SF_RBP);
}

static bool starts_interpreter_frame(sf_tracer *t)
{
    /* 48 8b ec: mov rbp, rsp; 41 55: push r13 */
    return sf_read(t->reader, t->pc, 5) == 0x5541ec8b48;
}

static int watch_interpreter(sf_tracer *t, const sf_instruction *in)
{
    if (uses_interpreter_frame(t, in))
        return sf_trace_interpreter_frame(t);
    if (!starts_interpreter_frame(t))
        return SF_TRACE_ON;
    t->state.regs[SF_RBP] = sf_symbolic_pop(&t->state);
    return found_interpreter_call(t) == SF_DEAD_END ? SF_DEAD_END : SF_AHEAD_METHOD_ENTRY;
}

static bool fetch(sf_tracer *t, sf_instruction *instruction)
{
    sf_range range = t->range;
    size_t left = range.begin + range.size - t->pc;
    if (sf_range_has_all(t->reader->window, t->pc, SF_DECODE_BYTES))
        return sf_decode((const uint8_t *)t->pc, instruction) && instruction->length <= left;
    uint8_t bytes[SF_DECODE_BYTES] = {0};
    uint32_t faults = t->reader->faults;
    sf_read_bytes(t->reader, t->pc, bytes, left < sizeof bytes ? left : sizeof bytes);
    return t->reader->faults == faults && sf_decode(bytes, instruction) &&
           instruction->length <= left;
}

int sf_trace_step(sf_tracer *t)
{
    sf_instruction instruction;
    if (!fetch(t, &instruction))
        return SF_DEAD_END;
    int result =
        t->code->kind == SF_CODE_INTERPRETER ? watch_interpreter(t, &instruction) : SF_TRACE_ON;
    if (result != SF_TRACE_ON)
        return result;
    t->pc += instruction.length;
    return execute(t, &instruction);
}

bool sf_follows_call(sf_reader *reader, uintptr_t pc)
{
    enum { LONGEST_CALL = 7 }; /* ff 94 24 and 4 bytes: call [rsp + disp32] */
    uint8_t bytes[LONGEST_CALL + SF_DECODE_BYTES] = {0};
    sf_read_bytes(reader, pc - LONGEST_CALL, bytes, LONGEST_CALL);
    for (int start = 0; start < LONGEST_CALL; start++) {
        sf_instruction in;
        if (sf_decode(bytes + start, &in) && start + in.length == LONGEST_CALL && sf_is_call(&in))
            return true;
    }
    return false;
}

/* Every call pushes its return address, so none has to be searched for. */
uintptr_t sf_direct_callee(sf_reader *reader, uintptr_t pc)
{
    (void)reader, (void)pc;
    return 0;
}
