/* What continuations do to the call path, which no call or return accounts for. The frames that a
 * yield takes off the path are kept here, and a thaw must bring back the same. The JVM's stubs are
 * known by the names that JVMTI gives them. The test resumes the last one that it suspended. */
#include "stepping.h"

#include <dlfcn.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SUSPENDED = 4, MAX_FUNCTIONS = 1 << 14 };
enum { THAW, BARRIER, THROWING_BARRIER, PREEMPTION, STUBS, YIELD = STUBS, EVENTS };

static struct {
    const char *label, *name_in_21, *name_in_25;
    uintptr_t begin, end;
    unsigned long count;
} events[EVENTS] = {
    {"thaws", "Cont thaw", "cont_thaw", .count = 0},
    {"barriers", "Cont thaw return barrier", "cont_returnBarrier", .count = 0},
    {"throwing_barriers", "Cont thaw return barrier exception", "cont_returnBarrierExc",
     .count = 0},
    {"preemptions", "", "cont_preempt", .count = 0},
    {"yields", "", "", .count = 0},
};

static uintptr_t enter_special, do_yield;
static walk suspended[MAX_SUSPENDED], expected;
static int suspended_count;
static unsigned long thaw_gaps, pending_gaps, freeze_gaps, inside, cancellations, refusals;
static uintptr_t functions[MAX_FUNCTIONS];

/* While a stub that thaws, or what it calls, is running. Its second call is the thaw itself. */
static struct {
    bool is_running;
    int stub, calls;
    uintptr_t return_address; /* of the call that is going on */
    uintptr_t entry_sp;
} thaw;

void continuations_note_stub(const char *name, uintptr_t begin, uintptr_t end)
{
    for (int i = 0; i < STUBS; i++) {
        if (strcmp(name, events[i].name_in_21) == 0 || strcmp(name, events[i].name_in_25) == 0) {
            events[i].begin = begin;
            events[i].end = end;
        }
    }
}

JNIEXPORT void JNICALL Java_Stepper_followContinuations(JNIEnv *env, jclass class)
{
    class = (*env)->FindClass(env, "jdk/internal/vm/Continuation");
    do_yield = address_of((*env)->GetStaticMethodID(env, class, "doYield", "()I"));
    enter_special = address_of((*env)->GetStaticMethodID(env, class, "enterSpecial",
                                                         "(Ljdk/internal/vm/Continuation;ZZ)V"));
}

/* For the owner of a monitor that lets go just after the stepped thread is frozen. */
static atomic_bool has_late_owner;
static sem_t frozen, released;

JNIEXPORT void JNICALL Java_Stepper_expectLateOwner(JNIEnv *env, jclass class)
{
    (void)env, (void)class;
    sem_init(&frozen, 0, 0);
    sem_init(&released, 0, 0);
    has_late_owner = true;
}

JNIEXPORT void JNICALL Java_Stepper_awaitPreemption(JNIEnv *env, jclass class)
{
    (void)env, (void)class;
    sem_wait(&frozen);
}

JNIEXPORT void JNICALL Java_Stepper_endPreemption(JNIEnv *env, jclass class)
{
    (void)env, (void)class;
    sem_post(&released);
}

static void let_late_owner_go(void)
{
    if (!atomic_exchange(&has_late_owner, false))
        return;
    sem_post(&frozen);
    sem_wait(&released);
}

static bool is_in(int stub, uintptr_t pc)
{
    return pc >= events[stub].begin && pc < events[stub].end;
}

static void append_java(walk *to, const walk *from, uint32_t begin, uint32_t end)
{
    for (uint32_t i = begin; i < end; i++)
        if (is_java(&from->frames[i]))
            to->frames[to->count++] = from->frames[i];
}

/* The index of the innermost enterSpecial, or the count. */
static uint32_t entry_in(const walk *w)
{
    uint32_t i = 0;
    while (i < w->count && w->frames[i].address != enter_special)
        i++;
    return i;
}

static const surefoot_frame *innermost_java(const walk *w)
{
    const surefoot_frame *frame = w->frames;
    while (frame < w->frames + w->count && !is_java(frame))
        frame++;
    return frame;
}

/* Whether the Java frames of `w` are those of `all`, which has no others. */
static bool has_frames(const walk *w, const walk *all)
{
    static walk java;
    java.count = 0;
    append_java(&java, w, 0, w->count);
    return java.count == all->count && same_frames(java.frames, all->frames, all->count);
}

static void suspend(int event, const walk *last, bool keeps_entry)
{
    if (suspended_count == MAX_SUSPENDED)
        abort();
    events[event].count++;
    freeze_gaps += pending_gaps;
    pending_gaps = 0;
    walk *frames = &suspended[suspended_count++];
    frames->count = expected.count = 0;
    append_java(frames, last, last->frames[0].address == do_yield, entry_in(last));
    append_java(&expected, last, entry_in(last) + !keeps_entry, last->count);
}

static void begin_thaw(int stub, const walk *last, uintptr_t sp)
{
    events[stub].count++;
    thaw.is_running = true;
    thaw.stub = stub;
    thaw.calls = 0;
    thaw.entry_sp = stub == THAW ? sp + sizeof sp : 0;
    expected.count = 0;
    if (stub == THAW && suspended_count == 0)
        abort();
    if (stub == THAW) {
        const walk *frames = &suspended[--suspended_count];
        append_java(&expected, frames, 0, frames->count);
    }
    append_java(&expected, last, stub == THAW ? 0 : last->top, last->count);
}

static bool is_call(const ZydisDisassembledInstruction *code)
{
    return code->info.meta.category == ZYDIS_CATEGORY_CALL;
}

static bool is_in_thaw_call(void)
{
    return thaw.is_running && thaw.calls == 2 && thaw.return_address;
}

/* A thread that fails to get its monitor stays frozen, and the stub returns to enterSpecial. */
static void refuse_thaw(void)
{
    refusals++;
    uint32_t count = suspended[suspended_count++].count;
    expected.count -= count;
    memmove(expected.frames, expected.frames + count, expected.count * sizeof *expected.frames);
}

/* Returns whether the thaw call has just ended, which may bring back a stub's frame too. Its result
 * is the sp of the frame to go on with. */
static bool follow_thaw(uintptr_t pc, uintptr_t result)
{
    const ZydisDisassembledInstruction *code = path_executed();
    if (!thaw.return_address && is_call(code)) {
        thaw.calls++;
        thaw.return_address = code->runtime_address + code->info.length;
    }
    bool is_done = is_in_thaw_call() && pc == thaw.return_address;
    if (is_done && result == thaw.entry_sp)
        refuse_thaw();
    if (pc == thaw.return_address)
        thaw.return_address = 0;
    thaw.is_running = thaw.return_address || is_in(thaw.stub, pc);
    return is_done;
}

/* mov rsp, [r15 + offset]: doYield gives up the continuation's part of the stack. */
static bool leaves_after_freeze(uintptr_t pc, const walk *last)
{
    return last->frames[0].address == do_yield && memcmp((void *)pc, "\x49\x8b\xa7", 3) == 0;
}

/* Checks the Java frames on both sides of the gap against those of the last instruction, and fills
 * it in, so that the other frames can be judged. */
static const char *close_gap(walk *w, const walk *last)
{
    static walk all;
    all.count = 0;
    append_java(&all, last, 0, last->count);
    uint32_t gap = 0, above = 0, below = 0;
    for (; gap < w->count && w->frames[gap].type != SUREFOOT_FRAME_GAP; gap++)
        above += is_java(&w->frames[gap]);
    if (gap == w->count || w->frames[gap].stamp != SUREFOOT_GAP_OF_JAVA)
        return "frames are missing with no marked gap";
    for (uint32_t i = gap; i < w->count; i++)
        below += is_java(&w->frames[i]);
    if (below < all.count - entry_in(&all) || above + below > all.count)
        return "a gap has too many or too few frames around it";
    uint32_t missing = all.count - above - below;
    memmove(w->frames + gap + missing, w->frames + gap + 1,
            (w->count - gap - 1) * sizeof *w->frames);
    memcpy(w->frames + gap, all.frames + above, missing * sizeof *w->frames);
    w->count += missing - 1;
    w->end = SUREFOOT_END_ROOT;
    return has_frames(w, &all) ? NULL : "the frames around a gap are not those of the stack";
}

/* With no C frames a walk starts from the JVM's notes, and has no way to show a gap. */
static const char *judge_java_alone(const walk *w, const ucontext_t *context, bool has_gap)
{
    static walk alone;
    take_walk(&alone, context, 0);
    if (alone.end != SUREFOOT_END_ROOT)
        return has_gap && alone.end == SUREFOOT_END_CONTINUATION
                   ? NULL
                   : "the walk with no C frames failed";
    /* The JVM's C code moves an interpreter frame to its handler before the register follows. */
    const surefoot_frame *innermost = innermost_java(w);
    if (w->frames[0].type == SUREFOOT_FRAME_C && innermost->level == 0)
        alone.frames[0].bci = innermost->bci;
    return has_frames(w, &alone) ? NULL : "the walk with no C frames differs";
}

static void note_function(uintptr_t pc)
{
    size_t slot = pc % (MAX_FUNCTIONS - 1);
    while (functions[slot] && functions[slot] != pc)
        slot = (slot + 1) % MAX_FUNCTIONS;
    functions[slot] = pc;
}

/* The JVM has frozen a thread that must wait, and makes its own C code return to the stub. */
static bool diverts_to_preemption(const ucontext_t *context)
{
    static const int registers[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                    REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                    REG_R12, REG_R13, REG_R14, REG_R15};
    const ZydisDisassembledInstruction *code = path_executed();
    const ZydisDecodedOperand *from = &code->operands[1];
    if (code->info.mnemonic != ZYDIS_MNEMONIC_MOV || from->type != ZYDIS_OPERAND_TYPE_REGISTER ||
        from->reg.value < ZYDIS_REGISTER_RAX || from->reg.value > ZYDIS_REGISTER_R15)
        return false;
    greg_t value = context->uc_mcontext.gregs[registers[from->reg.value - ZYDIS_REGISTER_RAX]];
    return value && (uintptr_t)value == events[PREEMPTION].begin;
}

/* The stub has one branch. Straight on it leaves the continuation; else it jumps to thaw it. */
static bool follow_preemption(uintptr_t pc, const walk *last, const ucontext_t *context)
{
    const ZydisDisassembledInstruction *code = path_executed();
    /* Or the interpreter, or a native method's wrapper, is within two instructions of the stub. */
    uintptr_t stub = events[PREEMPTION].begin;
    bool is_near = stub && (uintptr_t)context->uc_mcontext.gregs[REG_R10] == stub &&
                   code->info.meta.category == ZYDIS_CATEGORY_COND_BR &&
                   !is_in(PREEMPTION, code->runtime_address);
    if (pc == stub || is_near || diverts_to_preemption(context)) {
        let_late_owner_go();
        expected.count = 0;
        append_java(&expected, last, 0, last->count);
        return true;
    }
    bool is_cancelled = code->info.mnemonic == ZYDIS_MNEMONIC_JMP;
    bool goes_on = code->info.meta.category == ZYDIS_CATEGORY_COND_BR &&
                   pc == code->runtime_address + code->info.length;
    if (!is_in(PREEMPTION, code->runtime_address) || !(is_cancelled || goes_on))
        return false;
    suspend(PREEMPTION, last, is_cancelled);
    cancellations += is_cancelled;
    return true;
}

/* Returns whether `expected` now holds the Java frames, in place of the path. */
static bool follow_switch(uintptr_t pc, const walk *last, const ucontext_t *context)
{
    for (int stub = THAW; stub < PREEMPTION; stub++) {
        if (pc == events[stub].begin) {
            begin_thaw(stub, last, (uintptr_t)context->uc_mcontext.gregs[REG_RSP]);
            return true;
        }
    }
    if (!leaves_after_freeze(pc, last))
        return follow_preemption(pc, last, context);
    suspend(YIELD, last, false);
    return true;
}

continuation_step continuations_follow(walk *w, const ucontext_t *context)
{
    continuation_step step = {0};
    if (!enter_special)
        return step;
    uintptr_t pc = (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
    if (thaw.is_running) {
        step.has_switched = follow_thaw(pc, (uintptr_t)context->uc_mcontext.gregs[REG_RAX]);
        step.has_thawed = !thaw.is_running;
    }
    step.has_switched |= follow_switch(pc, path_last(), context);
    if (is_call(path_executed()) || path_executed()->info.mnemonic == ZYDIS_MNEMONIC_JMP)
        note_function(pc);
    bool has_gap = w->end == SUREFOOT_END_CONTINUATION;
    /* A gap in other C code counts as a freeze's once the same Java frame has been suspended. */
    bool may_freeze = w->frames[0].type == SUREFOOT_FRAME_C && !thaw.is_running;
    if (has_gap && (is_in_thaw_call() || may_freeze))
        step.problem = close_gap(w, path_last());
    if (step.problem || w->end != SUREFOOT_END_ROOT)
        return step;
    inside += entry_in(w) < w->count;
    thaw_gaps += has_gap && !may_freeze;
    pending_gaps += has_gap && may_freeze;
    if (pending_gaps && innermost_java(w)->address != innermost_java(path_last())->address) {
        pending_gaps = 0;
        return (continuation_step){.problem = "a gap in a call that froze nothing"};
    }
    if ((step.has_switched || thaw.is_running) && !has_frames(w, &expected))
        step.problem = "the frames are not those that the continuation had";
    else
        step.problem = judge_java_alone(w, context, has_gap);
    return step;
}

void continuations_report(void)
{
    for (size_t i = 0; i < MAX_FUNCTIONS; i++) {
        Dl_info in;
        if (functions[i] && dladdr((void *)functions[i], &in) && strstr(in.dli_fname, "libjvm"))
            printf("entered %lx\n", functions[i] - (uintptr_t)in.dli_fbase);
    }
    for (int i = 0; i < EVENTS; i++)
        printf("%s=%lu ", events[i].label, events[i].count);
    printf("cancellations=%lu refusals=%lu in_continuations=%lu ", cancellations, refusals, inside);
    printf("thaw_gaps=%lu freeze_gaps=%lu ", thaw_gaps, freeze_gaps);
}
