/* The moments at which a thread, or Surefoot itself, is only half there. */
#include "hazards.h"

#include <dlfcn.h>
#include <pthread.h>
#include <surefoot/call_trace.h>
#include <x86intrin.h>

static long instructions, in_malloc, in_setspecific, as_java_thread;

static void walk_in_every_way(int signo, siginfo_t *info, void *context)
{
    (void)signo, (void)info;
    Result result;
    ASGCT_CallFrame frames[DEPTH];
    ASGCT_CallTrace trace = {.env_id = (JNIEnv *)&trace, .frames = frames};
    walk(&result, context, SUREFOOT_C_FRAMES | SUREFOOT_THREAD_STATE);
    surefoot_get_call_trace(&trace, DEPTH, context);
    REQUIRE(trace.num_frames >= 0 || trace.num_frames == ASGST_THREAD_EXIT);
    uintptr_t pc = (uintptr_t)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    instructions++;
    in_malloc += pc == (uintptr_t)malloc;
    in_setspecific += pc == (uintptr_t)pthread_setspecific;
    as_java_thread += result.stack.kind == SUREFOOT_THREAD_JAVA;
}

static void *start_step_by_step(void *use_tls)
{
    enum { TRAP_FLAG = 0x100 };
    JNIEnv *env;
    __writeeflags(__readeflags() | TRAP_FLAG);
    ((char *(*)(void))use_tls)();
    REQUIRE((*vm)->AttachCurrentThread(vm, (void **)&env, NULL) == JNI_OK);
    REQUIRE(surefoot_current_thread().address);
    REQUIRE((*vm)->DetachCurrentThread(vm) == JNI_OK);
    __writeeflags(__readeflags() & ~TRAP_FLAG);
    return NULL;
}

void step_thread_start(void)
{
    pthread_t thread;
    void *use_tls = dlsym(dlopen(getenv("LAZY_TLS"), RTLD_LAZY), "lazy_tls_use");
    handle(SIGTRAP, walk_in_every_way, 0);
    REQUIRE(use_tls && !pthread_create(&thread, NULL, start_step_by_step, use_tls));
    REQUIRE(!pthread_join(thread, NULL));
    REPORT(instructions), REPORT(in_malloc), REPORT(in_setspecific), REPORT(as_java_thread);
}

/* The variable holds where in libjvm.so one of JvmtiExport's flags is. */
static bool flag_at(const char *variable)
{
    Dl_info libjvm;
    const char *offset = getenv(variable);
    REQUIRE(offset && dladdr((const void *)(*vm)->GetEnv, &libjvm));
    return ((const bool *)libjvm.dli_fbase)[strtol(offset, NULL, 16)];
}

void report_events(void)
{
    long class_prepare = flag_at("class_prepare");
    long dynamic_code_generated = flag_at("dynamic_code_generated");
    REPORT(class_prepare), REPORT(dynamic_code_generated);
}
