/* Lets a sampling signal into the JVM's SIGTRAP handler, and walks from there (JDK-8350111). */
#include <errno.h>
#include <jni.h>
#include <signal.h>
#include <stdio.h>
#include <surefoot/call_trace.h>
#include <surefoot/surefoot.h>
#include <time.h>
#include <unistd.h>

enum { DEPTH = 128, INTERVAL_NS = 200000 };

static JNIEnv *env;
static timer_t timer;
static uintptr_t root; /* the method main */
static volatile sig_atomic_t inside, java_only, with_c, call_trace, compiled;

/* Returns the last Java frame if the walk is whole, and counts the Java frames. */
static surefoot_frame walk(void *context, unsigned options, int *count, bool *is_compiled)
{
    surefoot_frame frames[DEPTH], last = {0};
    surefoot_stack stack = {.frames = frames, .capacity = DEPTH};
    bool is_whole = surefoot_walk(&stack, context, options) == SUREFOOT_END_ROOT;
    *count = 0;
    for (uint32_t i = 0; i < stack.count; i++) {
        is_whole &= frames[i].type != SUREFOOT_FRAME_GAP;
        if (frames[i].type > SUREFOOT_FRAME_NATIVE_METHOD)
            continue;
        if ((*count)++ == 0)
            *is_compiled = frames[i].level > 0;
        last = frames[i];
    }
    return is_whole ? last : (surefoot_frame){0};
}

static void sample(void *context)
{
    int count = 0, count_with_c = 0;
    bool is_compiled = false;
    ASGCT_CallFrame frames[DEPTH];
    ASGCT_CallTrace trace = {.env_id = env, .frames = frames};
    surefoot_get_call_trace(&trace, DEPTH, context);
    inside++;
    java_only += walk(context, 0, &count, &is_compiled).address == root;
    with_c += walk(context, SUREFOOT_C_FRAMES, &count_with_c, &is_compiled).address == root &&
              count_with_c == count;
    call_trace += count > 0 && trace.num_frames == count;
    compiled += is_compiled;
}

static void arm(void)
{
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = INTERVAL_NS}, NULL);
}

/* The JVM's handlers block nearly every signal, and only that of SIGTRAP lets this one in. So the
 * mask shows where the thread was, with no help from the walker. */
static void on_tick(int signo, siginfo_t *info, void *context)
{
    (void)signo, (void)info;
    int saved_errno = errno;
    if (sigismember(&((ucontext_t *)context)->uc_sigmask, SIGWINCH))
        sample(context);
    arm();
    errno = saved_errno;
}

static void open_handler_of_traps(void)
{
    struct sigaction action;
    sigaction(SIGTRAP, NULL, &action);
    sigdelset(&action.sa_mask, SIGPROF);
    sigaction(SIGTRAP, &action, NULL);
}

JNIEXPORT void JNICALL Java_Traps_start(JNIEnv *jni, jclass class)
{
    (void)class;
    JavaVM *vm;
    env = jni;
    (*jni)->GetJavaVM(jni, &vm);
    bool is_compiled = false;
    int count = 0, failed = surefoot_init(vm);
    root = walk(NULL, 0, &count, &is_compiled).address;
    open_handler_of_traps();
    struct sigaction action = {.sa_sigaction = on_tick, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(SIGPROF, &action, NULL);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF};
    event._sigev_un._tid = gettid();
    failed |= timer_create(CLOCK_MONOTONIC, &event, &timer);
    if (failed || !root)
        (*jni)->FatalError(jni, "cannot start sampling");
    arm();
}

JNIEXPORT jint JNICALL Java_Traps_inside(JNIEnv *jni, jclass class)
{
    (void)jni, (void)class;
    return inside;
}

JNIEXPORT void JNICALL Java_Traps_stop(JNIEnv *jni, jclass class)
{
    (void)jni, (void)class;
    timer_delete(timer);
    printf("{\"inside\": %d, \"java_only\": %d, \"with_c\": %d, \"call_trace\": %d, "
           "\"compiled\": %d}\n",
           inside, java_only, with_c, call_trace, compiled);
    (void)fflush(stdout);
}
