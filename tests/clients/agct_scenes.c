/* The native methods of dropin/Client.java. */
#include "agct_client.h"
#include "ticker.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

enum { SAMPLES = 1000, INTERVAL_NS = 100000 };

static Walks in_handler;
static sem_t handled;
static JNIEnv *main_env;
static Walks samples[SAMPLES];
static atomic_int sample_count;

/* A thread that has no JNIEnv gets that of another, so that the function has to tell. */
static void on_signal(int signo, siginfo_t *info, void *ucontext)
{
    (void)signo, (void)info;
    JNIEnv *jni;
    if ((*the_vm)->GetEnv(the_vm, (void **)&jni, JNI_VERSION_1_6) != JNI_OK)
        jni = main_env;
    walk(&in_handler, jni, DEPTH, ucontext);
    sem_post(&handled);
}

static void walk_by_signal(const char *label, pid_t tid)
{
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    CHECK(!sem_init(&handled, 0, 0) && !sigaction(SIGPROF, &action, NULL));
    CHECK(!tgkill(getpid(), tid, SIGPROF));
    while (sem_wait(&handled) != 0)
        ;
    print_walks(label, &in_handler);
}

JNIEXPORT void JNICALL Java_dropin_Client_walk(JNIEnv *jni, jclass class, jboolean is_wanted)
{
    (void)class;
    if (!is_wanted)
        return;
    walk_beside_jvmti("null", jni);
    ucontext_t context;
    CHECK(!getcontext(&context));
    walk_and_print("getcontext", jni, DEPTH, &context);
    walk_by_signal("signal", gettid());
    walk_and_print("depth=1", jni, 1, &context);
    walk_and_print("depth=0", jni, 0, &context);
    walk_and_print("depth=-1", jni, -1, &context);
    walk_and_print("no-env", NULL, DEPTH, &context);
}

static void *attach_and_detach(void *unused)
{
    walk_by_signal("foreign", gettid());
    JNIEnv *jni;
    CHECK(!(*the_vm)->AttachCurrentThread(the_vm, (void **)&jni, NULL));
    walk_and_print("attached", jni, DEPTH, NULL);
    walk_by_signal("attached-signal", gettid());
    CHECK(!(*the_vm)->DetachCurrentThread(the_vm));
    walk_and_print("detached", jni, DEPTH, NULL);
    return unused;
}

JNIEXPORT void JNICALL Java_dropin_Client_walkNewThread(JNIEnv *jni, jclass class)
{
    (void)class;
    main_env = jni;
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, attach_and_detach, NULL) && !pthread_join(thread, NULL));
}

JNIEXPORT void JNICALL Java_dropin_Client_walkThread(JNIEnv *jni, jclass class, jint tid)
{
    (void)class;
    main_env = jni;
    walk_by_signal("other", tid);
}

static void take_sample(void *ucontext)
{
    if (sample_count < SAMPLES)
        walk(&samples[sample_count++], main_env, DEPTH, ucontext);
}

/* The C++ unwinder ends at the first frame of generated code, which has no unwind table. */
static _Unwind_Reason_Code move_to_frame(struct _Unwind_Context *frame, void *ucontext)
{
    enum { DWARF_RBP = 6 };
    greg_t *registers = ((ucontext_t *)ucontext)->uc_mcontext.gregs;
    registers[REG_RIP] = (greg_t)_Unwind_GetIP(frame);
    registers[REG_RSP] = (greg_t)_Unwind_GetCFA(frame);
    registers[REG_RBP] = (greg_t)_Unwind_GetGR(frame, DWARF_RBP);
    return _URC_NO_REASON;
}

/* In C code, takes two samples: from the true context, and from that of its Java caller. */
static void take_sample_and_unwind(void *ucontext)
{
    ucontext_t edited = *(ucontext_t *)ucontext;
    greg_t interrupted_pc = edited.uc_mcontext.gregs[REG_RIP];
    _Unwind_Backtrace(move_to_frame, &edited);
    if (edited.uc_mcontext.gregs[REG_RIP] == interrupted_pc)
        return;
    take_sample(ucontext);
    take_sample(&edited);
}

JNIEXPORT void JNICALL Java_dropin_Client_startSampling(JNIEnv *jni, jclass class, jboolean unwinds)
{
    (void)class;
    main_env = jni;
    ticker_configure(&(TickerSettings){.on_tick = unwinds ? take_sample_and_unwind : take_sample,
                                       .interval_ns = INTERVAL_NS});
    CHECK(ticker_start());
}

JNIEXPORT jboolean JNICALL Java_dropin_Client_finishSampling(JNIEnv *jni, jclass class)
{
    (void)jni, (void)class;
    if (sample_count < SAMPLES)
        return JNI_FALSE;
    ticker_stop();
    for (int i = 0; i < SAMPLES; i++)
        print_walks("sample", &samples[i]);
    return JNI_TRUE;
}
