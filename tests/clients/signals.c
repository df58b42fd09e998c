/* An agent that is loaded after the profiler, and plays a scene on the main thread once sampling
 * has begun:
 *
 *   show-status    prints /proc/self/status, which lists the signals that have a handler
 *   block-signals  works with every signal blocked, and prints how many are then waiting
 *   fill-queue     the same, after it has left no room in the queue of signals
 */
#include "check.h"

#include <jvmti.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

static char *scene;

static void show_status(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    CHECK(status);
    for (int c; (c = getc(status)) != EOF;)
        putchar(c);
    fclose(status);
}

static void work(void)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;)
        for (volatile int i = 0; i < 100000; i++)
            ;
}

static void work_with_signals_blocked(void)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    work();
    /* Taking one timer's signal lets the next come, so only perf's can make a long count. */
    int waiting = 0;
    int from_timers = 0;
    for (siginfo_t info; sigtimedwait(&all, &info, &(struct timespec){0}) > 0;) {
        CHECK(info.si_signo != SIGIO);
        waiting += info.si_code != SI_TIMER || from_timers++ == 0;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    printf("%d\n", waiting);
}

static void JNICALL play(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)jvmti, (void)jni, (void)thread;
    if (strcmp(scene, "fill-queue") == 0)
        CHECK(setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){0}) == 0);
    if (strcmp(scene, "show-status") == 0)
        show_status();
    else
        work_with_signals_blocked();
    fflush(stdout);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    scene = strdup(options);
    jvmtiEnv *jvmti;
    jvmtiEventCallbacks callbacks = {.VMInit = play};
    CHECK(!(*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2));
    CHECK(!(*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks));
    CHECK(!(*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL));
    return JNI_OK;
}
