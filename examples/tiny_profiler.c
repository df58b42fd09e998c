/* A complete CPU profiler on AsyncGetStackTrace. It prints the hottest Java methods at exit:
 *
 *     java -agentpath:build/examples/libtiny_profiler.so -jar app.jar
 */
#include <jvmti.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <surefoot/profile.h>
#include <sys/time.h>

enum { DEPTH = 256, SLOTS = 1 << 16, INTERVAL_US = 4000, ROWS = 15 };

/* A hash table that handlers on many threads can fill at once, with no lock. */
typedef struct {
    _Atomic(jmethodID) method;
    atomic_long self;  /* samples with the method on top */
    atomic_long total; /* samples with the method anywhere */
} Counter;

static Counter counters[SLOTS];
static atomic_long samples, failures;

/* NULL if the table is full. */
static Counter *counter_of(jmethodID method)
{
    for (size_t probe = 0; probe < SLOTS; probe++) {
        Counter *counter = &counters[((uintptr_t)method / 8 + probe) % SLOTS];
        jmethodID owner = NULL;
        if (atomic_compare_exchange_strong(&counter->method, &owner, method) || owner == method)
            return counter;
    }
    return NULL;
}

static int innermost_call(const ASGST_CallFrame *frames, jmethodID method)
{
    int index = 0;
    while (frames[index].java_frame.method_id != method)
        index++;
    return index;
}

static void on_sample(int signo, siginfo_t *info, void *ucontext)
{
    (void)signo, (void)info;
    ASGST_CallFrame frames[DEPTH];
    ASGST_CallTrace trace = {.kind = ASGST_JAVA_TRACE, .frames = frames};
    AsyncGetStackTrace(&trace, DEPTH, ucontext, ASGST_WALK_SAME_THREAD);
    if (trace.num_frames == ASGST_WRONG_KIND || trace.num_frames == ASGST_NO_JAVA_FRAME)
        return; /* the JVM is collecting, compiling or starting a thread */
    samples++;
    failures += trace.num_frames < 0;
    for (int i = 0; i < trace.num_frames; i++) {
        jmethodID method = frames[i].java_frame.method_id;
        Counter *counter = method ? counter_of(method) : NULL;
        if (counter && innermost_call(frames, method) == i) { /* recursion counts once */
            counter->self += i == 0;
            counter->total++;
        }
    }
}

static void set_timer(long microseconds)
{
    struct itimerval timer = {{0, microseconds}, {0, microseconds}};
    setitimer(ITIMER_PROF, &timer, NULL);
}

static void print_method(jvmtiEnv *jvmti, jmethodID method)
{
    jclass holder;
    char *signature = NULL, *name = NULL;
    if ((*jvmti)->GetMethodDeclaringClass(jvmti, method, &holder) ||
        (*jvmti)->GetClassSignature(jvmti, holder, &signature, NULL) ||
        (*jvmti)->GetMethodName(jvmti, method, &name, NULL, NULL))
        puts("(unloaded)");
    else /* the signature reads "Ljava/lang/String;" */
        printf("%.*s.%s\n", (int)strlen(signature) - 2, signature + 1, name);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)name);
}

static int hottest_first(const void *a, const void *b)
{
    const Counter *x = *(Counter *const *)a, *y = *(Counter *const *)b;
    long difference = y->self != x->self ? y->self - x->self : y->total - x->total;
    return (difference > 0) - (difference < 0);
}

static void JNICALL start(jvmtiEnv *jvmti, JNIEnv *env, jthread thread)
{
    (void)jvmti, (void)env, (void)thread;
    struct sigaction action = {.sa_sigaction = on_sample, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(SIGPROF, &action, NULL);
    set_timer(INTERVAL_US);
}

static void JNICALL report(jvmtiEnv *jvmti, JNIEnv *env)
{
    (void)env;
    set_timer(0);
    static Counter *ranking[SLOTS]; /* a late handler may still be using the table itself */
    size_t count = 0;
    for (size_t i = 0; i < SLOTS; i++)
        if (counters[i].method)
            ranking[count++] = &counters[i];
    qsort(ranking, count, sizeof(Counter *), hottest_first);

    printf("%ld samples, %ld failed\n  self  total  method\n", (long)samples, (long)failures);
    for (size_t i = 0; i < count && i < ROWS; i++) {
        printf("%6ld %6ld  ", (long)ranking[i]->self, (long)ranking[i]->total);
        print_method(jvmti, ranking[i]->method);
    }
    fflush(stdout);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)options, (void)reserved;
    jvmtiEnv *jvmti;
    jvmtiEventCallbacks callbacks = {.VMInit = start, .VMDeath = report};
    if (surefoot_init(vm) || (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) ||
        (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) ||
        (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL) ||
        (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, NULL))
        return JNI_ERR;
    return JNI_OK;
}
