#include "arch/lookahead.h"
#include "decode.h"

enum { MAX_INSTRUCTIONS = 4096 };

typedef struct {
    enum { BEFORE_FP, IN_PROLOGUE, IN_BODY } part;
    int64_t fixed;     /* what the prologue takes below fp */
    int64_t arguments; /* what has been taken since the last jump or call */
} frame;

static bool leaves_straight_line(const sf_instruction *in)
{
    return sf_is_branch(in) || sf_is_direct_jump(in) || sf_is_indirect_jump(in) || sf_is_call(in) ||
           sf_is_return(in);
}

/* How far the instruction lowers sp, or -1 if that is no constant. */
static int64_t bytes_taken(const sf_instruction *in)
{
    enum { ADD = 0, SUB = 5, CMP = 7, PUSH_OPERAND = 6 };
    unsigned operation = in->reg & 7;
    if ((in->opcode & ~7U) == 0x50 || in->opcode == 0x68 || in->opcode == 0x6a ||
        (in->opcode == 0xff && operation == PUSH_OPERAND))
        return SF_WORD;
    if (in->memory || in->base != SF_RSP)
        return 0;
    if (in->opcode == 0x29 || in->opcode == 0x89) /* sub rsp, reg; mov rsp, reg */
        return -1;
    if ((in->opcode != 0x81 && in->opcode != 0x83) || operation == CMP)
        return 0;
    int64_t change = operation == SUB ? in->immediate : -(int64_t)in->immediate;
    return operation != ADD && operation != SUB ? -1 : change > 0 ? change : 0;
}

static bool follow(frame *f, const sf_instruction *in)
{
    if (f->part == BEFORE_FP) { /* 48 89 e5: mov rbp, rsp */
        if (in->opcode == 0x89 && !in->memory && in->base == SF_RBP && in->reg == SF_RSP)
            f->part = IN_PROLOGUE;
        return true;
    }
    int64_t taken = bytes_taken(in);
    *(f->part == IN_PROLOGUE ? &f->fixed : &f->arguments) += taken;
    if (leaves_straight_line(in))
        *f = (frame){IN_BODY, f->fixed, 0};
    return taken >= 0;
}

SF_RARE int64_t sf_look_behind(sf_reader *reader, uintptr_t function, uintptr_t return_pc)
{
    frame f = {0};
    uintptr_t pc = function;
    for (int i = 0; i < MAX_INSTRUCTIONS && pc < return_pc; i++) {
        uint8_t bytes[SF_DECODE_BYTES] = {0};
        sf_instruction in;
        sf_read_bytes(reader, pc, bytes, return_pc - pc < 16 ? return_pc - pc : 16);
        if (!sf_decode(bytes, &in))
            return -1;
        pc += in.length;
        if (pc == return_pc)
            return f.part == BEFORE_FP ? -1 : f.fixed + f.arguments;
        if (!follow(&f, &in))
            return -1;
    }
    return -1;
}
