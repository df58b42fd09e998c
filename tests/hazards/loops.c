/* C code whose frames lead nowhere. None of it is ever run. */
#include "hazards.h"

#include <pthread.h>

#define FUNCTION(name, table, code)                                                                \
    extern __attribute__((visibility("hidden"))) const char(name)[];                               \
    __asm__(".pushsection .text\n" table "nop\n" #name ": " code "\n.popsection\n")

FUNCTION(without_table, "", "jmp without_table");
FUNCTION(by_frame_pointer, ".cfi_startproc\n.cfi_def_cfa rbp, 16\n.cfi_offset rbp, -16\n",
         "nop\n.cfi_endproc");
/* Its return address is in rbp, so sp rises and no memory is ever read. */
FUNCTION(by_register, ".cfi_startproc\n.cfi_register rip, rbp\n", "nop\n.cfi_endproc");

static Result result;

static void walk_from(const char *pc, const void *sp, const void *fp, unsigned options)
{
    ucontext_t context = {0};
    context.uc_mcontext.gregs[REG_RIP] = (greg_t)pc;
    context.uc_mcontext.gregs[REG_RSP] = (greg_t)sp;
    context.uc_mcontext.gregs[REG_RBP] = (greg_t)fp;
    walk(&result, &context, options);
}

static void *on_foreign_thread(void *unused)
{
    const void *frame[2] = {frame, by_frame_pointer}; /* it is its own caller */
    walk_from(without_table, frame, frame, SUREFOOT_C_FRAMES);
    REQUIRE(result.end == SUREFOOT_END_NO_UNWIND_RULE && result.stack.count == 1);
    walk_from(by_frame_pointer, frame, frame, SUREFOOT_C_FRAMES);
    REQUIRE(result.end == SUREFOOT_END_BAD_FRAME && result.stack.count == 2);
    walk_from(by_register, frame, by_register, 0);
    REQUIRE(result.end == SUREFOOT_END_BAD_FRAME);
    return unused;
}

static void note_trampoline(int signo, siginfo_t *info, void *context)
{
    (void)signo, (void)info, (void)context;
    result.frames[0].address = (uintptr_t)__builtin_return_address(0);
}

/* A signal frame whose saved context is itself. */
static void loop_through_signal_frame(void)
{
    handle(SIGUSR1, note_trampoline, 0);
    raise(SIGUSR1);
    ucontext_t context = {0};
    context.uc_mcontext.gregs[REG_RIP] = (greg_t)result.frames[0].address;
    context.uc_mcontext.gregs[REG_RSP] = (greg_t)&context;
    static surefoot_frame frames[MAX_FRAMES];
    surefoot_stack stack = {.frames = frames, .capacity = MAX_FRAMES};
    REQUIRE(surefoot_walk(&stack, &context, SUREFOOT_C_FRAMES) == SUREFOOT_END_BAD_FRAME);
}

void follow_loops(void)
{
    pthread_t foreign;
    REQUIRE(!pthread_create(&foreign, NULL, on_foreign_thread, NULL));
    REQUIRE(!pthread_join(foreign, NULL));
    loop_through_signal_frame();
    const void *frame[2] = {frame, without_table};
    walk_from(without_table, frame, frame, SUREFOOT_C_FRAMES);
    require_true(&result); /* a Java thread goes on from its anchor */
    long gaps = result.frames[1].type == SUREFOOT_FRAME_GAP;
    REPORT(gaps);
}
