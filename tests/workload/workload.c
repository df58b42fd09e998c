/* The C side of Workload.java. Loaded as an agent ahead of the profiler, it also sets the scene:
 * `=deny-perf` refuses perf events as a container does, `=own-sigprof` handles SIGPROF, and
 * `=own-sigquit` ends the process on SIGQUIT. */
#include <dlfcn.h>
#include <errno.h>
#include <jvmti.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static atomic_int own_signals;

static void count_signal(int signal)
{
    own_signals += signal == SIGPROF;
}

static bool deny_perf(void)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), /* the number of the system call */
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *scene, void *reserved)
{
    (void)vm, (void)reserved;
    if (strcmp(scene, "own-sigquit") == 0)
        return signal(SIGQUIT, _exit) == SIG_ERR ? JNI_ERR : JNI_OK;
    bool ok =
        strcmp(scene, "deny-perf") == 0 ? deny_perf() : signal(SIGPROF, count_signal) != SIG_ERR;
    return ok ? JNI_OK : JNI_ERR;
}

static long cpu_millis(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static __attribute__((noinline)) void *burn_in_c(void *unused)
{
    for (long deadline = cpu_millis() + 300; cpu_millis() < deadline;)
        for (volatile int i = 0; i < 100000; i++)
            ;
    return unused;
}

static int run_foreign_thread(void)
{
    pthread_t thread;
    return pthread_create(&thread, NULL, burn_in_c, NULL) || pthread_join(thread, NULL);
}

/* Returns the number of signals that the program's own handler saw. */
static int raise_own_signals(void)
{
    for (int i = 0; i < 3; i++)
        raise(SIGPROF);
    burn_in_c(NULL);
    return own_signals;
}

/* Returns the number of sleeps that were cut short. Nearly all of its time is in the kernel. */
static int sleep_often(void)
{
    prctl(PR_SET_TIMERSLACK, 1);
    int interrupted = 0;
    for (long deadline = cpu_millis() + 400; cpu_millis() < deadline;)
        for (int i = 0; i < 1000; i++)
            interrupted += nanosleep(&(struct timespec){.tv_nsec = 10000}, NULL) != 0;
    return interrupted;
}

/* Sleeps through most of the time between two ticks. Returns its CPU time in milliseconds. */
static int run_at_ticks(void)
{
    prctl(PR_SET_TIMERSLACK, 1);
    struct timespec tick, before, now;
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    long start = cpu_millis();
    for (long ns = 0; ns < 1000000000; ns += tick.tv_nsec) {
        clock_gettime(CLOCK_MONOTONIC_COARSE, &before);
        do
            clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
        while (now.tv_nsec == before.tv_nsec);
        nanosleep(&(struct timespec){.tv_nsec = tick.tv_nsec * 3 / 4}, NULL);
    }
    return (int)(cpu_millis() - start);
}

static long times_asleep(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

/* Returns the number of calls that were cut short, and of times that the thread was woken early. */
static int wait_long(void)
{
    burn_in_c(NULL);
    long before = times_asleep();
    int interrupted = nanosleep(&(struct timespec){.tv_nsec = 500000000}, NULL) != 0;
    interrupted += poll(NULL, 0, 500) != 0;
    return interrupted + (int)(times_asleep() - before - 2);
}

/* The kernel starts a fork again if a signal comes while it copies the page tables. */
static int fork_large_process(void)
{
    enum { SIZE = 256 << 20 };
    char *memory = mmap(NULL, SIZE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, SIZE, MADV_NOHUGEPAGE);
    memset(memory, 1, SIZE);
    int status = -1;
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    return waitpid(child, &status, 0) == child ? status : -1;
}

static int replace_process(void)
{
    return execlp("echo", "echo", "replaced", NULL);
}

static int run_plugin(void *plugin, const char *name)
{
    union {
        void *address;
        void (*run)(void *(*work)(void *));
    } entry = {dlsym(plugin, name)};
    entry.run(burn_in_c);
    return dlclose(plugin);
}

/* The three below find old.so and new.so, the two builds of plugin.c, in the current folder. */
static int replace_after_use(void)
{
    return run_plugin(dlopen("./old.so", RTLD_NOW), "old_build") || rename("new.so", "old.so");
}

static int replace_before_use(void)
{
    void *plugin = dlopen("./old.so", RTLD_NOW);
    return rename("new.so", "old.so") || run_plugin(plugin, "old_build");
}

static int replace_and_reload(void)
{
    return replace_after_use() || run_plugin(dlopen("./old.so", RTLD_NOW), "new_build");
}

/* Unlike Java's ProcessBuilder, system() closes nothing for the child. */
static int list_inherited_descriptors(void)
{
    return system("ls -l /proc/self/fd/");
}

JNIEXPORT jint JNICALL Java_Workload_runInC(JNIEnv *jni, jclass workload, jstring mode)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } modes[] = {
        {"foreign-thread", run_foreign_thread},
        {"own-signals", raise_own_signals},
        {"sleep", sleep_often},
        {"at-ticks", run_at_ticks},
        {"wait", wait_long},
        {"fork", fork_large_process},
        {"exec", replace_process},
        {"replace-after-use", replace_after_use},
        {"replace-before-use", replace_before_use},
        {"replace-and-reload", replace_and_reload},
        {"descriptors", list_inherited_descriptors},
    };
    (void)workload;
    const char *name = (*jni)->GetStringUTFChars(jni, mode, NULL);
    int result = -1;
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++)
        if (strcmp(name, modes[i].name) == 0)
            result = modes[i].run();
    (*jni)->ReleaseStringUTFChars(jni, mode, name);
    return result;
}
