/* The call path, carried from one instruction to the next. A call pushes the frame that made it, a
 * return pops one, and no other instruction changes the callers. A jump is one of the three, as the
 * stack shows: it pops if it goes to the return address, and pushes if it leaves a frame behind. */
#include "stepping.h"

#include <stdio.h>
#include <string.h>

typedef enum { STAYS, PUSHES, POPS, DIVERTED } move;

typedef struct {
    uintptr_t pc;
    ZydisDisassembledInstruction code;
} instruction;

static walk last, last_before_signal;
static instruction executed, executed_before_signal;

typedef struct {
    uintptr_t slot, return_address;
    uintptr_t throwing_pc; /* of a stub that an exception handler jumped to */
} activation;

unsigned long osr_entries;

static activation activations[MAX_FRAMES];

/* That of the top frame. They are numbered by the physical frames below them. */
static activation *activation_of(const walk *w)
{
    activation *at = activations;
    for (uint32_t i = w->top; i < w->count; i++)
        at += w->frames[i].type != SUREFOOT_FRAME_INLINED;
    return at;
}

static uintptr_t reg(const ucontext_t *context, int name)
{
    return (uintptr_t)context->uc_mcontext.gregs[name];
}

static void note_activation(const walk *w, uintptr_t slot)
{
    activation_of(w)->slot = slot;
    activation_of(w)->return_address = *(uintptr_t *)slot;
}

static bool is_dispatch(void)
{
    return executed.code.info.mnemonic == ZYDIS_MNEMONIC_JMP &&
           executed.code.operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY &&
           executed.code.operands[0].mem.index != ZYDIS_REGISTER_NONE;
}

static instruction decode_at(uintptr_t pc)
{
    instruction at = {.pc = pc};
    ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, pc, (void *)pc, ZYDIS_MAX_INSTRUCTION_LENGTH,
                          &at.code);
    return at;
}

void path_start(const walk *w, const ucontext_t *context)
{
    memcpy(last.frames, w->frames, w->count * sizeof *w->frames);
    last.count = w->count;
    last.top = w->top;
    executed = decode_at(reg(context, REG_RIP));
    /* Interpreter frames also come from deoptimization, and were there before stepping began. */
    bool leaves = executed.code.info.mnemonic == ZYDIS_MNEMONIC_LEAVE;
    if (is_in_interpreter(executed.pc) && (leaves || is_dispatch()) && is_java(w->frames))
        note_activation(w, reg(context, REG_RBP) + sizeof(uintptr_t));
    /* Nor has a call made a compiled frame that was thawed. */
    bool pops_fp = executed.code.info.mnemonic == ZYDIS_MNEMONIC_POP &&
                   executed.code.operands[0].reg.value == ZYDIS_REGISTER_RBP;
    if (pops_fp && is_java(w->frames) && !is_in_interpreter(executed.pc) && !activation_of(w)->slot)
        note_activation(w, reg(context, REG_RSP) + sizeof(uintptr_t));
}

const walk *path_last(void)
{
    return &last;
}

const ZydisDisassembledInstruction *path_executed(void)
{
    return &executed.code;
}

void path_forget(void)
{
    memset(activations, 0, sizeof activations);
}

static bool is_return_address(uintptr_t address)
{
    uintptr_t slot = activation_of(&last)->slot;
    return slot && (address == activation_of(&last)->return_address ||
                    address == *(uintptr_t *)slot); /* as deoptimization patched it */
}

static move move_of_jump(const ucontext_t *context)
{
    uintptr_t pc = reg(context, REG_RIP);
    uintptr_t sp = reg(context, REG_RSP);
    uintptr_t slot = activation_of(&last)->slot;
    ZydisOperandType operand = executed.code.operands[0].type;
    /* An exception handler gets the return address in rdx. */
    uintptr_t rdx = reg(context, REG_RDX);
    bool is_popped = !is_return_address(*(uintptr_t *)sp) || sp > slot;
    bool throws =
        (is_return_address(rdx) && is_popped) || (rdx && rdx == activation_of(&last)->throwing_pc);
    if (operand == ZYDIS_OPERAND_TYPE_REGISTER && (is_return_address(pc) || throws))
        return POPS;
    if (!is_java(last.frames) || (slot && sp >= slot) || is_dispatch())
        return STAYS;
    if (is_in_interpreter(executed.pc))
        return operand == ZYDIS_OPERAND_TYPE_MEMORY || !is_in_interpreter(pc) ? PUSHES : STAYS;
    return DIVERTED; /* within compiled code, or out of it to the stub that finds a handler */
}

static move move_of(const ucontext_t *context)
{
    uintptr_t pc = reg(context, REG_RIP);
    uintptr_t next = executed.pc + executed.code.info.length;
    bool within_interpreter =
        is_in_interpreter(executed.pc) && is_in_interpreter(pc) && is_java(last.frames);
    switch (executed.code.info.meta.category) {
    case ZYDIS_CATEGORY_CALL:
        return pc == next || within_interpreter ? STAYS : PUSHES;
    case ZYDIS_CATEGORY_RET:
        return within_interpreter ? STAYS : POPS;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return move_of_jump(context);
    case ZYDIS_CATEGORY_COND_BR:
        return STAYS;
    default: /* or the JVM's signal handler took over, for a null check or a safepoint poll */
        return pc == next || pc == executed.pc ? STAYS : DIVERTED;
    }
}

static bool same_code(const surefoot_frame *a, const surefoot_frame *b)
{
    if (is_java(a) || is_java(b))
        return is_java(a) && is_java(b) && a->address == b->address && a->stamp == b->stamp;
    return a->type == b->type;
}

bool same_frames(const surefoot_frame *a, const surefoot_frame *b, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        /* A stub's frame has the address that its anchor names, which differs from call to call. */
        bool same_place = is_java(&a[i])
                              ? a[i].bci == b[i].bci
                              : a[i].type != SUREFOOT_FRAME_C || a[i].address == b[i].address;
        if (!same_code(&a[i], &b[i]) || !same_place)
            return false;
    }
    return true;
}

/* True if `w` without its first `skip` frames is `last` without its first `skip_last`. */
static bool same_from(const walk *w, uint32_t skip, uint32_t skip_last)
{
    return skip <= w->count && skip_last <= last.count &&
           w->count - skip == last.count - skip_last &&
           same_frames(w->frames + skip, last.frames + skip_last, w->count - skip);
}

static bool stayed(const walk *w)
{
    const surefoot_frame *now = &w->frames[w->top - 1];
    const surefoot_frame *before = &last.frames[last.top - 1];
    bool is_new_method = is_java(now) && is_java(before) && !same_code(now, before);
    return same_from(w, w->top, last.top) && !is_new_method;
}

static bool pushed(const walk *w)
{
    const surefoot_frame *caller = &w->frames[w->top];
    if (last.frames[0].type != SUREFOOT_FRAME_C)
        return same_from(w, w->top, 0);
    return same_from(w, w->top + 1, 1) && caller->type == SUREFOOT_FRAME_C &&
           caller->address == executed.pc + executed.code.info.length;
}

static uint32_t end_of_caller(const walk *w)
{
    uint32_t i = w->top;
    while (i < w->count && w->frames[i].type == SUREFOOT_FRAME_INLINED)
        i++;
    return i + 1;
}

/* A stub makes an exception handler its return address, or the instruction after a poll. */
static bool writes_return_address(uintptr_t pc, const ucontext_t *context)
{
    instruction at = decode_at(pc);
    const ZydisDecodedOperand *to = &at.code.operands[0];
    return last.frames[0].type == SUREFOOT_FRAME_STUB &&
           at.code.info.mnemonic == ZYDIS_MNEMONIC_MOV && to->type == ZYDIS_OPERAND_TYPE_MEMORY &&
           to->mem.base == ZYDIS_REGISTER_RBP &&
           reg(context, REG_RBP) + to->mem.disp.value == activation_of(&last)->slot;
}

static bool changed_within_caller(const walk *w)
{
    return same_from(w, end_of_caller(w), end_of_caller(&last)) &&
           same_code(&w->frames[end_of_caller(w) - 1], &last.frames[end_of_caller(&last) - 1]);
}

/* A poll has its record at its start, so the stub that it traps to can show another inline chain.
 */
static bool pushed_same_method(const walk *w)
{
    return same_from(w, end_of_caller(w), last.top) &&
           same_code(&w->frames[end_of_caller(w) - 1], &last.frames[last.top - 1]);
}

/* The caller is now the top frame, and within it the inlined methods may have changed. */
static bool popped(const walk *w)
{
    return same_from(w, w->top, end_of_caller(&last)) &&
           same_code(&w->frames[w->top - 1], &last.frames[end_of_caller(&last) - 1]);
}

/* Where the interpreter runs a subroutine of its own, or is about to jump to a callee, the walker
 * shows a stub above the method's frame. That is no change of the path. */
static void drop_interpreter_stub(walk *w, move m, const ucontext_t *context)
{
    if (m == STAYS && is_in_interpreter(reg(context, REG_RIP)) && is_in_interpreter(executed.pc) &&
        executed.code.info.mnemonic != ZYDIS_MNEMONIC_LEAVE && is_java(last.frames) &&
        w->frames[0].type == SUREFOOT_FRAME_STUB && w->count == last.count + 1)
        memmove(w->frames, w->frames + 1, --w->count * sizeof *w->frames);
}

/* To dispatch an exception, the JVM's C code writes the handler's place into the top Java frame. */
static void follow_bcp_store(const walk *w)
{
    const ZydisDecodedOperand *to = &executed.code.operands[0];
    bool stores_bcp = executed.code.info.mnemonic == ZYDIS_MNEMONIC_MOV &&
                      to->type == ZYDIS_OPERAND_TYPE_MEMORY &&
                      (to->mem.disp.value == -0x38 || to->mem.disp.value == -0x40);
    uint32_t i = 0;
    while (i < last.count && !is_java(&last.frames[i]))
        i++;
    if (stores_bcp && last.frames[0].type == SUREFOOT_FRAME_C && i < last.count &&
        last.frames[i].level == 0)
        last.frames[i].bci = w->frames[i].bci;
}

const char *path_follow(walk *w, const ucontext_t *context)
{
    /* After a system call the kernel lets one more instruction run before the trap. */
    uintptr_t next = executed.pc + executed.code.info.length;
    if (executed.code.info.mnemonic == ZYDIS_MNEMONIC_SYSCALL && reg(context, REG_RIP) != next)
        executed = decode_at(next);
    move m = move_of(context);
    drop_interpreter_stub(w, m, context);
    follow_bcp_store(w);
    uintptr_t throwing_pc = m == DIVERTED ? reg(context, REG_RDX) : 0;
    bool is_diverted = m == DIVERTED;
    if (is_diverted)
        m = w->frames[0].type == SUREFOOT_FRAME_STUB && pushed_same_method(w) ? PUSHES : STAYS;
    if (m == PUSHES) {
        note_activation(w, reg(context, REG_RSP));
        activation_of(w)->throwing_pc = throwing_pc;
    }
    /* An adapter moves the return address. */
    uintptr_t sp = reg(context, REG_RSP);
    if (m == STAYS && executed.code.info.mnemonic == ZYDIS_MNEMONIC_JMP &&
        last.frames[0].type == SUREFOOT_FRAME_STUB && is_return_address(*(uintptr_t *)sp))
        note_activation(w, sp);
    osr_entries += m == STAYS && is_in_interpreter(executed.pc) && w->frames[0].level > 0;
    if (m == PUSHES && !is_diverted && !pushed(w))
        return "the callers are not the stack that made the call";
    if (m == POPS && !popped(w))
        return "the stack is not that of the caller returned to";
    if (m != STAYS || stayed(w))
        return NULL;
    bool is_redirected = writes_return_address(executed.pc, context) ||
                         writes_return_address(reg(context, REG_RIP), context);
    return is_redirected && changed_within_caller(w) ? NULL
                                                     : "the callers changed with no call or return";
}

const char *path_follow_thaw(const walk *w)
{
    path_forget(); /* the frames lie elsewhere now */
    return popped(w) ? NULL : "the stack is not the one that was thawed";
}

void path_suspend(void)
{
    last_before_signal = last;
    executed_before_signal = executed;
}

const char *path_enter_handler(const walk *w)
{
    enum { HANDLER_FRAMES = 2 }; /* the handler, and the code that it returns to */
    bool had_stub_dropped = is_in_interpreter(executed.pc) && is_java(last.frames) &&
                            w->frames[HANDLER_FRAMES].type == SUREFOOT_FRAME_STUB;
    bool is_right = same_from(w, HANDLER_FRAMES + had_stub_dropped, 0);
    return is_right ? NULL : "the walk from a signal handler is not that of the interrupted code";
}

void path_resume(void)
{
    last = last_before_signal;
    executed = executed_before_signal;
}

/* After a redefinition a jmethodID may name a newer version than the one that runs. */
static bool is_method(jvmtiEnv *jvmti, const surefoot_frame *frame, jmethodID method)
{
    if (frame->address == address_of(method))
        return true;
    char text[1024];
    char *name = NULL;
    surefoot_names names;
    (*jvmti)->GetMethodName(jvmti, method, &name, NULL, NULL);
    return surefoot_describe(frame, &names, text, sizeof text) && name &&
           strcmp(names.class_name, "Stepping$Redefined") == 0 && strcmp(names.name, name) == 0;
}

bool path_matches_jvmti(jvmtiEnv *jvmti)
{
    static jvmtiFrameInfo truth[MAX_FRAMES];
    jint count = 0;
    (*jvmti)->GetStackTrace(jvmti, NULL, 0, MAX_FRAMES, truth, &count);
    jint seen = 0;
    for (const surefoot_frame *frame = last.frames; frame < last.frames + last.count; frame++) {
        if (!is_java(frame))
            continue;
        if (seen == count || !is_method(jvmti, frame, truth[seen].method) ||
            frame->bci != (uint16_t)truth[seen].location)
            return false;
        seen++;
    }
    return seen == count && count > 0;
}

void path_print(void)
{
    printf("  after %#lx: %s\n", executed.pc, executed.code.text);
    print_frames("before", last.frames, last.count);
}
