#include "effects.h"

#include "safe/hints.h"

SF_OWN_FRAME void sf_symbolic_push(sf_symbolic *state, sf_place value)
{
    state->regs[SF_RSP] = sf_place_plus(state->regs[SF_RSP], -SF_WORD);
    sf_symbolic_store(state, state->regs[SF_RSP], value);
}

SF_OWN_FRAME sf_place sf_symbolic_pop(sf_symbolic *state)
{
    sf_place top = state->regs[SF_RSP];
    sf_place value = sf_symbolic_load(state, top);
    sf_symbolic_drop(state, top);
    state->regs[SF_RSP] = sf_place_plus(top, SF_WORD);
    return value;
}

static sf_place operand_address(const sf_symbolic *state, const sf_instruction *in)
{
    if (!in->memory || in->indexed || in->base == SF_NO_REGISTER)
        return sf_place_unknown();
    return sf_place_plus(state->regs[in->base], in->displacement);
}

static sf_place get_operand(const sf_symbolic *state, const sf_instruction *in)
{
    return in->memory ? sf_symbolic_load(state, operand_address(state, in)) : state->regs[in->base];
}

static void set_operand(sf_symbolic *state, const sf_instruction *in, sf_place value)
{
    /* Of the heap's many stores, none is worth a slot. */
    bool on_stack_or_thread = in->base == SF_RSP || in->base == SF_RBP || in->base == SF_R15;
    if (!in->memory)
        state->regs[in->base] = value;
    else if (on_stack_or_thread)
        sf_symbolic_store(state, operand_address(state, in), value);
}

static sf_place if_wide(const sf_instruction *in, sf_place value)
{
    return in->wide ? value : sf_place_unknown();
}

static void apply_with_constant(sf_symbolic *state, const sf_instruction *in)
{
    enum { ADD = 0, AND = 4, SUB = 5, CMP = 7 };
    unsigned operation = in->reg & 7;
    /* Alignment is taken to change nothing, as on a run where the stack is aligned already. */
    bool aligns = operation == AND && in->wide && in->immediate < 0;
    if (in->memory || operation == CMP || aligns)
        return;
    int64_t change = operation == SUB ? -(int64_t)in->immediate : in->immediate;
    /* Less than a word is added only to step a return address over a poll. The old one will do. */
    bool adds = in->wide && (operation == ADD || operation == SUB) &&
                (change % SF_WORD == 0 || in->base == SF_RSP);
    sf_place *reg = &state->regs[in->base];
    *reg = adds ? sf_place_plus(*reg, change) : sf_place_unknown();
}

static void apply_exchange(sf_symbolic *state, const sf_instruction *in)
{
    sf_place operand = get_operand(state, in);
    set_operand(state, in, if_wide(in, state->regs[in->reg]));
    state->regs[in->reg] = if_wide(in, operand);
}

void sf_symbolic_apply(sf_symbolic *state, const sf_instruction *in)
{
    enum { PUSH_OPERAND = 6 };
    sf_place *regs = state->regs;
    switch (in->opcode) {
    case 0x50 ... 0x57: /* push reg */
        sf_symbolic_push(state, regs[in->base]);
        break;
    case 0x58 ... 0x5f: /* pop reg */
    case 0x8f:          /* pop r/m */
        set_operand(state, in, sf_symbolic_pop(state));
        break;
    case 0x68: /* push imm32 */
    case 0x6a: /* push imm8 */
    case 0x9c: /* pushf */
        sf_symbolic_push(state, sf_place_unknown());
        break;
    case 0x9d: /* popf */
        sf_symbolic_pop(state);
        break;
    case 0xff:
        if ((in->reg & 7) == PUSH_OPERAND)
            sf_symbolic_push(state, get_operand(state, in));
        break;
    case 0xc9: /* leave */
        regs[SF_RSP] = regs[SF_RBP];
        regs[SF_RBP] = sf_symbolic_pop(state);
        break;
    case 0x81: /* add, sub, and, ... r/m, imm32 */
    case 0x83: /* the same with imm8 */
        apply_with_constant(state, in);
        break;
    case 0x87: /* xchg r/m, reg */
        apply_exchange(state, in);
        break;
    case 0x89: /* mov r/m, reg */
        set_operand(state, in, if_wide(in, regs[in->reg]));
        break;
    case 0x8b: /* mov reg, r/m */
        regs[in->reg] = if_wide(in, get_operand(state, in));
        break;
    case 0x8d: /* lea reg, m */
        regs[in->reg] = if_wide(in, operand_address(state, in));
        break;
    case 0x01:          /* add r/m, reg */
    case 0x29:          /* sub r/m, reg */
    case 0xb8 ... 0xbf: /* mov reg, imm */
    case 0xc7:          /* mov r/m, imm */
        set_operand(state, in, sf_place_unknown());
        break;
    case 0x03: /* add reg, r/m */
    case 0x2b: /* sub reg, r/m */
        regs[in->reg] = sf_place_unknown();
        break;
    default:
        break;
    }
}
