/* Around a call from C into Java, the anchor is put aside. Where the C code has no unwind table,
 * the Java frames below are then out of reach, and the walk must say so. */
#include "hazards.h"

enum { TRAP_FLAG = 0x100 };

static volatile bool is_stepping;
static long whole_walks, broken_walks;

/* Calls its argument, and has no unwind table. */
void call_without_table(void (*function)(void));
__asm__(".pushsection .text\n"
        "call_without_table:\n"
        "    push %rbx\n"
        "    call *%rdi\n"
        "    pop %rbx\n"
        "    ret\n"
        ".popsection\n");

static void judge(const ucontext_t *context, unsigned options)
{
    enum { JAVA_FRAMES_BELOW = 6 };
    static Result result;
    walk(&result, context, options);
    unsigned java_frames = 0;
    for (uint32_t i = 0; i < result.stack.count; i++)
        java_frames += result.frames[i].type <= SUREFOOT_FRAME_NATIVE_METHOD;
    REQUIRE(!result.stack.java_frames_whole || java_frames >= JAVA_FRAMES_BELOW);
    ++*(result.stack.java_frames_whole ? &whole_walks : &broken_walks);
}

static void on_trap(int signo, siginfo_t *info, void *context)
{
    (void)signo, (void)info;
    greg_t *flags = &((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL];
    *flags = is_stepping ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
    judge(context, 0);
    judge(context, SUREFOOT_C_FRAMES);
    judge(NULL, 0);
}

static void call_java(void)
{
    JNIEnv *env;
    REQUIRE((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_6) == JNI_OK);
    jclass integer = (*env)->FindClass(env, "java/lang/Integer");
    jmethodID signum = (*env)->GetStaticMethodID(env, integer, "signum", "(I)I");
    handle(SIGTRAP, on_trap, 0);
    is_stepping = true;
    raise(SIGTRAP);
    (*env)->CallStaticIntMethod(env, integer, signum, 1);
    is_stepping = false;
}

void step_upcall(void)
{
    call_without_table(call_java);
    REPORT(whole_walks), REPORT(broken_walks);
}
