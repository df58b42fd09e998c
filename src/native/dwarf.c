#include "native/dwarf.h"

static uint64_t take_leb128(sf_cursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = sf_cursor_take(cursor, 1);
        value |= (byte & 0x7f) << shift;
        if (byte & 0x80)
            continue;
        bool negative = is_signed && byte & 0x40 && shift + 7 < 64;
        return negative ? value | UINT64_MAX << (shift + 7) : value;
    }
    cursor->failed = true;
    return 0;
}

uint64_t sf_dwarf_unsigned(sf_cursor *cursor)
{
    return take_leb128(cursor, false);
}

int64_t sf_dwarf_signed(sf_cursor *cursor)
{
    return (int64_t)take_leb128(cursor, true);
}

static uint64_t take_fixed(sf_cursor *cursor, unsigned width, bool is_signed)
{
    uint64_t value = sf_cursor_take(cursor, width);
    return is_signed ? (uint64_t)sf_sign_extend(value, width) : value;
}

uintptr_t sf_dwarf_pointer(sf_cursor *cursor, unsigned encoding)
{
    enum { SIZE = 0x07, LEB128 = 1, SIGNED = 0x08, BASE = 0x70, PC_RELATIVE = 0x10 };
    static const uint8_t widths[SIZE + 1] = {SF_WORD, 0, 2, 4, 8};
    uintptr_t base = (encoding & BASE) == PC_RELATIVE ? cursor->at : 0;
    if ((encoding & SIZE) == LEB128)
        return base + take_leb128(cursor, encoding & SIGNED);
    unsigned width = widths[encoding & SIZE];
    cursor->failed |= width == 0 || (encoding & BASE) > PC_RELATIVE;
    return cursor->failed ? 0 : base + take_fixed(cursor, width, encoding & SIGNED);
}

enum {
    OP_DEREF = 0x06,
    OP_CONST1U = 0x08,
    OP_CONST8S = 0x0f,
    OP_AND = 0x1a,
    OP_MINUS = 0x1c,
    OP_PLUS = 0x22,
    OP_PLUS_UCONST = 0x23,
    OP_SHL = 0x24,
    OP_GE = 0x2a,
    OP_LIT0 = 0x30,
    OP_BREG0 = 0x70,
};

/* A number is a place with no register. 32 bits do: only the pc's low bits are ever looked at. */
enum { NUMBER = SF_REGISTERS, STACK_SLOTS = 4 };

static sf_place number(uint64_t value)
{
    return (sf_place){.reg = NUMBER, .offset = (int32_t)value};
}

static sf_place combine(unsigned op, sf_place a, sf_place b)
{
    if (b.reg != NUMBER)
        return sf_place_unknown();
    if (op == OP_PLUS || op == OP_MINUS)
        return sf_place_plus(a, op == OP_PLUS ? b.offset : -(int64_t)b.offset);
    if (a.reg != NUMBER)
        return sf_place_unknown();
    if (op == OP_SHL)
        return number((uint64_t)a.offset << (b.offset & 63));
    return number(op == OP_AND ? (uint64_t)(a.offset & b.offset) : a.offset >= b.offset);
}

/* The value that `op` pushes, or unknown for an operation that is not supported. */
static sf_place take_operand(sf_cursor *cursor, unsigned op, uintptr_t pc)
{
    if (op >= OP_CONST1U && op <= OP_CONST8S)
        return number(take_fixed(cursor, 1U << (op - OP_CONST1U) / 2, op % 2));
    if (op >= OP_LIT0 && op < OP_LIT0 + 32)
        return number(op - OP_LIT0);
    if (op < OP_BREG0 || op >= OP_BREG0 + 32)
        return sf_place_unknown();
    int64_t offset = sf_dwarf_signed(cursor);
    if (op - OP_BREG0 == SF_DWARF_PC)
        return number(pc + (uint64_t)offset);
    return sf_place_plus(sf_place_of(sf_register_from_dwarf(op - OP_BREG0)), offset);
}

sf_place sf_dwarf_expression(sf_cursor *cursor, uintptr_t pc, sf_place initial)
{
    sf_cursor ops = sf_cursor_take_block(cursor, sf_dwarf_unsigned(cursor));
    sf_place stack[STACK_SLOTS] = {initial};
    sf_place *top = stack;
    while (sf_cursor_has_more(&ops)) {
        unsigned op = (unsigned)sf_cursor_take(&ops, 1);
        bool binary =
            op == OP_AND || op == OP_MINUS || op == OP_PLUS || op == OP_SHL || op == OP_GE;
        if (op == OP_DEREF) {
            *top = top->reg == NUMBER ? sf_place_unknown() : sf_place_load(*top);
        } else if (op == OP_PLUS_UCONST) {
            *top = sf_place_plus(*top, (int64_t)sf_dwarf_unsigned(&ops));
        } else if (binary && top > stack) {
            top--;
            *top = combine(op, top[0], top[1]);
        } else if (!binary && top < stack + STACK_SLOTS - 1) {
            *++top = take_operand(&ops, op, pc);
        } else {
            return sf_place_unknown();
        }
        if (!sf_place_is_known(*top))
            return *top;
    }
    return ops.failed || top->reg == NUMBER ? sf_place_unknown() : *top;
}
