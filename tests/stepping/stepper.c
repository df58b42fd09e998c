/* The agent and the native methods of Stepper.java: takes the traps, walks, and reports. */
#include "stepping.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { TRAP_FLAG = 0x100, SHALLOW = 100, MAX_EXAMPLES = 12, SHOWN_FRAMES = 4 };

#define OTHER_SIGNAL (SIGRTMIN + 1)
#define OTHER_SIGNAL_ON_ITS_STACK (SIGRTMIN + 2)

static jvmtiEnv *jvmti;
static volatile pid_t stepped_thread;
static volatile bool has_path;
static volatile long budget;
static volatile long signal_period, until_signal;
static volatile enum { NO_HANDLER, ENTERING_HANDLER, IN_HANDLER } handler_stage;
static unsigned long instructions, handlers, checkpoints, faults;

/* In assembly, because the compiler's unwind table for these instructions is wrong. */
__asm__(".pushsection .text\n"
        ".globl set_trap_flag\n"
        ".hidden set_trap_flag\n"
        "set_trap_flag:\n"
        "    .cfi_startproc\n"
        "    pushf\n"
        "    .cfi_adjust_cfa_offset 8\n"
        "    andb $0xfe, 1(%rsp)\n"
        "    orb %dil, 1(%rsp)\n"
        "    popf\n"
        "    .cfi_adjust_cfa_offset -8\n"
        "    ret\n"
        "    .cfi_endproc\n"
        ".popsection\n");

void print_frames(const char *title, const surefoot_frame *frames, uint32_t count)
{
    printf("  %s, %u frames:\n", title, count);
    for (uint32_t i = 0; i < count && i < SHOWN_FRAMES; i++) {
        char text[1024];
        surefoot_names names;
        surefoot_describe(&frames[i], &names, text, sizeof text);
        printf("    type %d level %d %s %s%s+%#lx bci %d\n", frames[i].type, frames[i].level,
               names.class_name, names.name, names.library, names.offset, frames[i].bci);
    }
}

static void print_code(uintptr_t pc)
{
    ZydisDisassembledInstruction code;
    for (int i = 0; i < SHOWN_FRAMES; i++, pc += code.info.length) {
        if (ZYAN_FAILED(ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, pc, (void *)pc,
                                              ZYDIS_MAX_INSTRUCTION_LENGTH, &code)))
            return;
        printf("  %#lx: %s\n", pc, code.text);
    }
}

static void report(const char *problem, uintptr_t pc, const walk *w)
{
    static uintptr_t shown[MAX_EXAMPLES];
    faults++;
    for (int i = 0; i < MAX_EXAMPLES && shown[i] != pc; i++) {
        if (shown[i])
            continue;
        shown[i] = pc;
        printf("FAULT: %s\n", problem);
        path_print();
        print_code(pc);
        print_frames("now", w->frames, w->count);
        return;
    }
}

void take_walk(walk *w, const ucontext_t *context, unsigned options)
{
    surefoot_stack stack = {.frames = w->frames, .capacity = MAX_FRAMES};
    w->end = surefoot_walk(&stack, context, options);
    w->count = stack.count;
    w->top = 1;
    while (w->top < w->count && w->frames[w->top - 1].type == SUREFOOT_FRAME_INLINED)
        w->top++;
}

static bool has_gap(const walk *w)
{
    for (uint32_t i = 0; i < w->count; i++)
        if (w->frames[i].type == SUREFOOT_FRAME_GAP)
            return true;
    return false;
}

/* Any instruction may be met with a null or wild register. The walk may fail, but not crash. */
static void walk_with_a_wrong_register(const ucontext_t *context)
{
    static const int registers[] = {REG_RBP, REG_RSP, REG_RBX, REG_R13, REG_RDX};
    static const greg_t values[] = {0, 8, 56, -8, -64, 0x7ffffffff000, INT64_MIN};
    static walk w;
    static unsigned turn;
    ucontext_t wrong = *context;
    wrong.uc_mcontext.gregs[registers[turn % 5]] = values[turn % 7];
    turn++;
    take_walk(&w, &wrong, SUREFOOT_C_FRAMES);
}

static void judge(const ucontext_t *context)
{
    static walk w;
    static bool last_was_whole;
    uintptr_t pc = (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
    take_walk(&w, context, SUREFOOT_C_FRAMES);
    instructions++;
    continuation_step step = continuations_follow(&w, context);
    bool is_whole = w.end == SUREFOOT_END_ROOT && !has_gap(&w);
    if (w.frames[0].type != SUREFOOT_FRAME_C && w.count < SHALLOW)
        walk_with_a_wrong_register(context);
    const char *problem = NULL;
    if (is_whole)
        owners_note(pc, &w);
    else
        problem = w.end == SUREFOOT_END_ROOT ? "a gap" : surefoot_end_name(w.end);
    if (step.problem)
        problem = step.problem;
    else if (is_whole && handler_stage == ENTERING_HANDLER)
        problem = path_enter_handler(&w);
    else if (is_whole && has_path && last_was_whole && !step.has_switched)
        problem = step.has_thawed ? path_follow_thaw(&w) : path_follow(&w, context);
    if (problem && (last_was_whole || is_whole))
        report(problem, pc, &w);
    else if (problem)
        faults++;
    path_start(&w, context);
    has_path = true;
    last_was_whole = is_whole;
}

/* Another profiler's handler. It is stepped, with the walk inside it, up to its sigreturn. */
static void on_other_signal(int signo, siginfo_t *info, void *context)
{
    (void)signo, (void)info;
    static walk w;
    set_trap_flag(true);
    take_walk(&w, context, SUREFOOT_C_FRAMES);
    if (w.end != SUREFOOT_END_ROOT)
        faults++;
}

static bool is_sigreturn(const ucontext_t *context)
{
    const greg_t *regs = context->uc_mcontext.gregs;
    return regs[REG_RAX] == SYS_rt_sigreturn && memcmp((void *)regs[REG_RIP], "\x0f\x05", 2) == 0;
}

static void manage_other_signal(const ucontext_t *context)
{
    if (handler_stage == ENTERING_HANDLER) {
        handler_stage = IN_HANDLER;
    } else if (handler_stage == IN_HANDLER && is_sigreturn(context)) {
        handler_stage = NO_HANDLER;
        path_resume();
    } else if (handler_stage == NO_HANDLER && signal_period && --until_signal <= 0 && budget > 0 &&
               (context->uc_mcontext.gregs[REG_EFL] & TRAP_FLAG)) {
        until_signal = signal_period;
        handler_stage = ENTERING_HANDLER;
        handlers++;
        path_suspend();
        raise(handlers % 2 ? OTHER_SIGNAL
                           : OTHER_SIGNAL_ON_ITS_STACK); /* pending until we return */
    }
}

static void on_trap(int signo, siginfo_t *info, void *context)
{
    (void)signo, (void)info;
    int saved_errno = errno;
    if (gettid() == stepped_thread && (handler_stage != NO_HANDLER || budget-- > 0)) {
        judge(context);
        manage_other_signal(context);
    } else { /* a new thread inherits the flag */
        ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
    }
    errno = saved_errno;
}

JNIEXPORT void JNICALL Java_Stepper_signalEvery(JNIEnv *env, jclass class, jlong period)
{
    (void)env, (void)class;
    static char other_stack[1 << 18];
    sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL);
    until_signal = signal_period = period;
}

JNIEXPORT void JNICALL Java_Stepper_redefine(JNIEnv *env, jclass class, jclass target,
                                             jbyteArray file)
{
    (void)class;
    jbyte *bytes = (*env)->GetByteArrayElements(env, file, NULL);
    jvmtiClassDefinition definition = {target, (*env)->GetArrayLength(env, file),
                                       (unsigned char *)bytes};
    faults += (*jvmti)->RedefineClasses(jvmti, 1, &definition) != JVMTI_ERROR_NONE;
    (*env)->ReleaseByteArrayElements(env, file, bytes, JNI_ABORT);
}

JNIEXPORT void JNICALL Java_Stepper_checkpoint(JNIEnv *env, jclass class)
{
    (void)env, (void)class;
    if (gettid() != stepped_thread || budget <= 0)
        return;
    set_trap_flag(false);
    checkpoints++;
    if (!path_matches_jvmti(jvmti)) {
        faults++;
        puts("FAULT: the path differs from GetStackTrace");
        path_print();
    }
    has_path = false;
    set_trap_flag(true);
}

JNIEXPORT void JNICALL Java_Stepper_start(JNIEnv *env, jclass class, jlong max_instructions)
{
    stepped_thread = gettid();
    budget = max_instructions;
    path_forget();
    has_path = false;
    set_trap_flag(budget > 0);
    Java_Stepper_checkpoint(env, class);
}

JNIEXPORT void JNICALL Java_Stepper_stop(JNIEnv *env, jclass class)
{
    Java_Stepper_checkpoint(env, class);
    set_trap_flag(false);
    stepped_thread = 0;
}

JNIEXPORT void JNICALL Java_Stepper_report(JNIEnv *env, jclass class)
{
    (void)env, (void)class;
    faults += owners_judge(jvmti);
    continuations_report();
    printf("instructions=%lu checkpoints=%lu handlers=%lu osr=%lu faults=%lu\n", instructions,
           checkpoints, handlers, osr_entries, faults);
    fflush(stdout);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)options, (void)reserved;
    static char output[1 << 16]; /* so that the trap handler's printf does not allocate */
    setvbuf(stdout, output, _IOLBF, sizeof output);
    struct sigaction action = {.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaddset(&action.sa_mask, OTHER_SIGNAL);
    sigaddset(&action.sa_mask, OTHER_SIGNAL_ON_ITS_STACK);
    sigaction(SIGTRAP, &action, NULL);
    action.sa_sigaction = on_other_signal;
    sigaction(OTHER_SIGNAL, &action, NULL);
    action.sa_flags |= SA_ONSTACK;
    sigaction(OTHER_SIGNAL_ON_ITS_STACK, &action, NULL);
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return JNI_ERR;
    jvmtiCapabilities wanted = {.can_redefine_classes = 1};
    (*jvmti)->AddCapabilities(jvmti, &wanted);
    jvmtiEventCallbacks callbacks = {0};
    owners_listen(jvmti, &callbacks);
    (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
    return surefoot_init_native(vm);
}
