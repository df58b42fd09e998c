#include "arch/lookahead.h"

#include "frames.h"
#include "symbolic.h"

/* The longest stubs, such as unrolled SHA rounds, run a few thousand instructions straight. */
enum { MAX_INSTRUCTIONS = 16384, MAX_PATHS = 16, BRANCH_BITS = 512 };

/* What one instruction leads to: a member of sf_ahead, or one of these. */
enum { GO_ON = -1, DEAD_END = SF_AHEAD_NOTHING };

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
    uint8_t take_branch[BRANCH_BITS / 8];
} lookahead;

/* The stubs through which compiled code calls the JVM. */
static bool is_runtime_stub(const lookahead *l)
{
    return l->code->kind == SF_CODE_STUB && l->code->frame_size;
}

static bool is_last_resort(const lookahead *l)
{
    return l->paths_left <= MAX_PATHS / 2;
}

static int found(lookahead *l, sf_place pc, sf_place sp, sf_place fp)
{
    *l->row = (sf_row){{pc, sp, fp}, l->state.regs[SF_KEPT_REGISTER]};
    /* A deoptimization handler returns to itself, so compiled code may lack the pc. */
    bool has_pc = sf_place_is_known(pc) || l->code->kind == SF_CODE_COMPILED;
    return has_pc && sf_place_is_known(fp) ? SF_AHEAD_CALLER : DEAD_END;
}

/* sp' = sp + frame size, pc' = [sp' - 8], fp' = [sp' - 16] */
static int found_full_frame(lookahead *l)
{
    sf_place sp = sf_place_plus(l->state.regs[SF_RSP], l->code->frame_size);
    return found(l, sf_symbolic_load(&l->state, sf_place_plus(sp, SF_RETURN_PC_SLOT)), sp,
                 sf_symbolic_load(&l->state, sf_place_plus(sp, SF_SAVED_FP_SLOT)));
}

/* pc' = [sp], sp' = sp + 8, fp' = fp. A jump to another function counts as a return. */
static int found_return(lookahead *l)
{
    sf_place pc = sf_symbolic_pop(&l->state);
    /* Runtime stubs fill in their return address through fp, and pop it through sp. */
    if (is_runtime_stub(l))
        sf_symbolic_find_store(&l->state, sf_place_plus(sf_place_of(SF_RBP), SF_WORD), &pc);
    return found(l, pc, l->state.regs[SF_RSP], l->state.regs[SF_RBP]);
}

/* The same, but the stack has been extended for the interpreter, which is told the caller's sp. */
static int found_interpreter_call(lookahead *l)
{
    sf_place pc = sf_symbolic_pop(&l->state);
    return found(l, pc, l->state.regs[SF_CALLER_SP_REGISTER], l->state.regs[SF_RBP]);
}

/* HotSpot's choice of register says what the jump is. */
static int jump_to_register(lookahead *l, const sf_instruction *in)
{
    const sf_place *regs = l->state.regs;
    unsigned target = in->base;
    bool after_pop_rdx = sf_read(l->reader, l->pc - in->length - 1, 1) == 0x5a;
    if (target == SF_RBX || target == SF_R8 || after_pop_rdx) /* to an exception handler */
        return found(l, regs[SF_THROWING_PC_REGISTER], regs[SF_RSP], regs[SF_RBP]);
    if (target == SF_R10) /* too far for a direct jump */
        return is_last_resort(l) ? found_return(l) : DEAD_END;
    if (target == SF_RCX && l->code->kind == SF_CODE_ADAPTERS)
        return found_interpreter_call(l);
    if (target == SF_RCX || l->code->kind == SF_CODE_INTERPRETER) /* a popped return address */
        return found(l, regs[target], regs[SF_RSP], regs[SF_RBP]);
    return found_return(l);
}

static int jump_indirectly(lookahead *l, const sf_instruction *in)
{
    if (l->code->kind == SF_CODE_LIBRARY) /* only a jump through the GOT is surely a tail call */
        return in->memory && !in->indexed && in->base == SF_NO_REGISTER ? found_return(l)
                                                                        : DEAD_END;
    if (!in->memory)
        return jump_to_register(l, in);
    if (!in->indexed)
        return found_return(l);
    /* Through a table: a Java switch, or a stub's choice among cases that all lie ahead. */
    return l->code->kind == SF_CODE_COMPILED ? found_full_frame(l) : DEAD_END;
}

/* Stubs and the interpreter mostly leave their own code in order to throw, and other paths say more
 * about the frame. So for them it is the last resort. */
static int jump_out(lookahead *l, uintptr_t target)
{
    if (l->code->kind != SF_CODE_COMPILED && !is_last_resort(l))
        return DEAD_END;
    l->range = l->code->code_at ? l->code->code_at(l->reader, target) : (sf_range){0};
    l->pc = target;
    return l->range.size ? GO_ON : found_return(l);
}

static int jump(lookahead *l, uintptr_t target)
{
    if (!sf_range_has(l->range, target))
        return jump_out(l, target);
    l->pc = target;
    if (l->code->next_full_frame)
        l->full_frame_pc = l->code->next_full_frame(l->code, l->reader, target);
    return GO_ON;
}

static int branch(lookahead *l, uintptr_t target)
{
    unsigned index = (l->pc - l->code->range.begin) / 2 % BRANCH_BITS;
    uint8_t bit = (uint8_t)(1U << index % 8);
    bool taken = l->take_branch[index / 8] & bit;
    l->take_branch[index / 8] ^= bit;
    return taken ? jump(l, target) : GO_ON;
}

static int call(lookahead *l, const sf_instruction *in)
{
    if (in->opcode == 0xe8 && in->immediate == 0) /* e8 00 00 00 00: pushes its own address */
        sf_symbolic_push(&l->state, sf_place_unknown());
    else if (l->code->kind == SF_CODE_LIBRARY)
        return DEAD_END;
    else if (l->code->kind == SF_CODE_DEOPTIMIZATION)
        return found_full_frame(l);
    else
        l->state.regs[SF_RAX] = sf_place_unknown();
    return GO_ON;
}

static int execute(lookahead *l, const sf_instruction *in)
{
    enum { CALL_OPERAND = 2, JUMP_OPERAND = 4 };
    uintptr_t target = l->pc + (uintptr_t)(intptr_t)in->immediate;
    switch (in->opcode) {
    case 0x70 ... 0x7f: /* jcc */
    case 0xe0 ... 0xe3: /* loop, jrcxz */
    case SF_ESCAPED + 0x80 ... SF_ESCAPED + 0x8f:
        return branch(l, target);
    case 0xe9:
    case 0xeb:
        return jump(l, target);
    case 0xe8:
        return call(l, in);
    case 0xc3:
        return found_return(l);
    case 0xcc:              /* int3 */
    case 0xf4:              /* hlt */
    case SF_ESCAPED + 0x0b: /* ud2 */
        return DEAD_END;
    case SF_ESCAPED + 0xff: /* ud0, which replaces the nop after each call of deoptimized code */
        return l->code->kind == SF_CODE_COMPILED ? found_full_frame(l) : DEAD_END;
    case 0xff:
        if ((in->reg & 7) == CALL_OPERAND)
            return call(l, in);
        if ((in->reg & 7) == JUMP_OPERAND)
            return jump_indirectly(l, in);
        break;
    default:
        break;
    }
    sf_symbolic_apply(&l->state, in);
    return GO_ON;
}

static bool uses_interpreter_frame(lookahead *l, const sf_instruction *in)
{
    bool dispatches = in->opcode == 0xff && in->indexed; /* 41 ff 24 da: jmp [r10 + rbx * 8] */
    /* 52: push rdx; ff e0: jmp rax, to the bytecode that catches an exception */
    bool catches = in->opcode == 0xff && sf_read(l->reader, l->pc - 1, 3) == 0xe0ff52;
    bool leaves = in->opcode == 0xc9;
    /* e8 05 00 00 00: call over a jump, into the VM. If that throws, other code lies beyond. */
    bool calls_vm = in->opcode == 0xe8 && in->immediate == 5;
    return dispatches || catches || leaves || calls_vm || (in->memory && in->base == SF_RBP);
}

static bool starts_interpreter_frame(lookahead *l)
{
    /* 48 8b ec: mov rbp, rsp; 41 55: push r13 */
    return sf_read(l->reader, l->pc, 5) == 0x5541ec8b48;
}

/* The interpreter's frames have no fixed size, so its code is followed until it shows whether fp
 * belongs to a frame of its own. */
static int watch_interpreter(lookahead *l, const sf_instruction *in)
{
    sf_place fp = l->state.regs[SF_RBP];
    bool is_scratch_frame = fp.reg == SF_RSP && fp.loads == 0; /* around a call of C code */
    if (uses_interpreter_frame(l, in) && sf_place_is_known(fp) && !is_scratch_frame) {
        l->row->rule.fp = fp;
        return SF_AHEAD_INTERPRETER_FRAME;
    }
    if (!starts_interpreter_frame(l))
        return GO_ON;
    l->state.regs[SF_RBP] = sf_symbolic_pop(&l->state);
    return found_interpreter_call(l) == DEAD_END ? DEAD_END : SF_AHEAD_METHOD_ENTRY;
}

static bool fetch(lookahead *l, sf_instruction *instruction)
{
    sf_range range = l->range;
    if (!sf_range_has(range, l->pc))
        return false;
    size_t left = range.begin + range.size - l->pc;
    if (sf_range_has_all(l->reader->window, l->pc, SF_DECODE_BYTES))
        return sf_decode((const uint8_t *)l->pc, instruction) && instruction->length <= left;
    uint8_t bytes[SF_DECODE_BYTES] = {0};
    uint32_t faults = l->reader->faults;
    sf_read_bytes(l->reader, l->pc, bytes, left < sizeof bytes ? left : sizeof bytes);
    return l->reader->faults == faults && sf_decode(bytes, instruction) &&
           instruction->length <= left;
}

static int step(lookahead *l)
{
    sf_instruction instruction;
    if (!fetch(l, &instruction))
        return DEAD_END;
    int result = l->code->kind == SF_CODE_INTERPRETER ? watch_interpreter(l, &instruction) : GO_ON;
    if (result != GO_ON)
        return result;
    l->pc += instruction.length;
    result = execute(l, &instruction);
    return result == GO_ON && l->pc == l->full_frame_pc ? found_full_frame(l) : result;
}

sf_ahead sf_look_ahead(sf_reader *reader, const sf_code *code, uintptr_t pc, sf_row *row)
{
    lookahead l;
    l.reader = reader;
    l.code = code;
    l.row = row;
    l.full_frame_pc = 0;
    memset(l.take_branch, 0, sizeof l.take_branch);
    int budget = MAX_INSTRUCTIONS;
    for (l.paths_left = MAX_PATHS; l.paths_left > 0 && budget > 0; l.paths_left--) {
        sf_symbolic_start(&l.state);
        l.range = code->range;
        if (is_runtime_stub(&l)) /* rax may be a handler's address, bound for the return slot */
            l.state.regs[SF_RAX] = sf_place_unknown();
        int result = jump(&l, pc);
        while (result == GO_ON && budget-- > 0)
            result = step(&l);
        if (result != GO_ON && result != DEAD_END)
            return (sf_ahead)result;
    }
    return SF_AHEAD_NOTHING;
}

bool sf_follows_call(sf_reader *reader, uintptr_t pc)
{
    enum { LONGEST_CALL = 7, CALL_OPERAND = 2 }; /* ff 94 24 and 4 bytes: call [rsp + disp32] */
    uint8_t bytes[LONGEST_CALL + SF_DECODE_BYTES] = {0};
    sf_read_bytes(reader, pc - LONGEST_CALL, bytes, LONGEST_CALL);
    for (int start = 0; start < LONGEST_CALL; start++) {
        sf_instruction in;
        if (sf_decode(bytes + start, &in) && start + in.length == LONGEST_CALL &&
            (in.opcode == 0xe8 || (in.opcode == 0xff && (in.reg & 7) == CALL_OPERAND)))
            return true;
    }
    return false;
}
