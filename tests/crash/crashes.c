/* The native half of tests/java/Crashes.java. */
#include <dlfcn.h>
#include <fcntl.h>
#include <jni.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static JNIEnv *jni;
static int *volatile nowhere = (int *)16;
static volatile int zero, one = 1;

/* Named as C++ would name acme::Codec::decode(int *). */
APART void decode(int *to) __asm__("_ZN4acme5Codec6decodeEPi");
void decode(int *to)
{
    *to = 1;
}

APART static void segv(void)
{
    decode(nowhere);
}

APART static void bus(void)
{
    decode(mmap(NULL, 1, PROT_WRITE, MAP_SHARED, memfd_create("empty", 0), 0));
}

APART static void illegal(void)
{
    __builtin_trap();
}

APART static void divide(void)
{
    zero = (one + 1) / zero;
}

APART static void null_call(void)
{
    ((void (*)(void))(uintptr_t)zero)();
}

APART static void wild_call(void)
{
    ((void (*)(void))(uintptr_t)&zero)();
}

/* NOLINTNEXTLINE(misc-no-recursion) */
APART static void overflow(void)
{
    if (one)
        overflow();
    zero = 0;
}

APART static void give_up(void)
{
    abort();
}

APART static void fatal_error(void)
{
    (*jni)->FatalError(jni, "the test gives up");
}

/* What HotSpot's guarantee() calls. The test finds it, since no JVM exports it. */
APART static void guarantee(void)
{
    Dl_info jvm;
    dladdr((void *)(*jni)->FatalError, &jvm);
    const char *offset = getenv("REPORT_VM_ERROR");
    uintptr_t function = (uintptr_t)jvm.dli_fbase + strtoul(offset ? offset : "", NULL, 16);
    ((void (*)(const char *, int, const char *, const char *, ...))function)(
        "test.cpp", 1, "guarantee(false) failed", "as planned");
}

/* glibc notices while it holds its lock, and aborts. */
APART static void corrupt_malloc(void)
{
    enum { SIZE = 8192 };
    char *volatile first = malloc(SIZE);
    for (volatile char *at = first + SIZE; at < first + SIZE + 64; at++)
        *at = -1;
    free(first);
}

APART static void lock_malloc(void)
{
    *(atomic_int *)dlsym(RTLD_DEFAULT, "malloc_is_locked") = true;
}

APART static void locked_abort(void)
{
    lock_malloc();
    abort();
}

APART static void locked_segv(void)
{
    lock_malloc();
    segv();
}

APART static void together(void)
{
    static atomic_int arrivals;
    for (arrivals++; arrivals < 2;)
        continue;
    segv();
}

static void *crash_unattached(void *unused)
{
    segv();
    return unused;
}

APART static void foreign_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, crash_unattached, NULL);
    pthread_join(thread, NULL);
}

/* As Rust gives each of its threads. The JVM's own report would not fit. */
APART static void small_alternate_stack(void)
{
    enum { SIZE = 16384 };
    char *memory = mmap(NULL, 2 * (size_t)SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(memory + SIZE, SIZE, PROT_READ | PROT_WRITE);
    sigaltstack(&(stack_t){.ss_sp = memory + SIZE, .ss_size = SIZE}, NULL);
    segv();
}

APART static void blocked_stderr(void)
{
    int ends[2];
    if (pipe2(ends, O_NONBLOCK) != 0)
        return;
    while (write(ends[1], "x", 1) == 1)
        continue;
    fcntl(ends[1], F_SETFL, 0);
    dup2(ends[1], STDERR_FILENO);
    abort();
}

APART static void no_descriptors(void)
{
    while (dup(STDIN_FILENO) >= 0)
        continue;
    abort();
}

APART static void child_aborts(void)
{
    int status = 0;
    pid_t child = fork();
    if (child == 0)
        abort();
    waitpid(child, &status, 0);
    if (!WIFSIGNALED(status) || WTERMSIG(status) != SIGABRT)
        _exit(EXIT_FAILURE);
}

APART static void deaf_loop(void)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    while (one)
        continue;
}

static struct sigaction displaced;

static void pass_abort_on(int signal, siginfo_t *info, void *context)
{
    if (displaced.sa_handler != SIG_DFL)
        displaced.sa_sigaction(signal, info, context);
}

APART static void survive_abort_signal(void)
{
    sigaction(SIGABRT, &(struct sigaction){.sa_sigaction = pass_abort_on, .sa_flags = SA_SIGINFO},
              &displaced);
    raise(SIGABRT);
}

APART static void restore_and_abort(void)
{
    signal(SIGABRT, signal(SIGABRT, SIG_IGN));
    abort();
}

static sigjmp_buf *volatile recovery;

/* Like async-profiler's, it takes a fault for its own only if the way back is on the same stack. */
static void recover_if_near(int signal, siginfo_t *info, void *context)
{
    if ((uintptr_t)recovery - (uintptr_t)__builtin_frame_address(0) < 1 << 15)
        siglongjmp(*recovery, 1);
    displaced.sa_sigaction(signal, info, context);
}

APART static void recover_then_segv(void)
{
    sigaction(SIGSEGV, NULL, &displaced);
    struct sigaction action = displaced;
    action.sa_sigaction = recover_if_near;
    sigaction(SIGSEGV, &action, NULL);
    sigjmp_buf here;
    recovery = &here;
    if (!sigsetjmp(here, true))
        *nowhere = 1;
    recovery = NULL;
    segv();
}

APART static void own_alternate_stack(void)
{
    static char memory[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = sizeof memory}, NULL);
}

APART static void lock_memory(void)
{
    mlockall(MCL_FUTURE);
}

#define WAY(name) {#name, name}

static const struct {
    const char *name;
    void (*go)(void);
} ways[] = {WAY(segv),
            WAY(bus),
            WAY(illegal),
            WAY(divide),
            WAY(null_call),
            WAY(wild_call),
            WAY(overflow),
            WAY(give_up),
            WAY(fatal_error),
            WAY(guarantee),
            WAY(corrupt_malloc),
            WAY(lock_malloc),
            WAY(locked_abort),
            WAY(locked_segv),
            WAY(together),
            WAY(foreign_thread),
            WAY(small_alternate_stack),
            WAY(blocked_stderr),
            WAY(no_descriptors),
            WAY(child_aborts),
            WAY(deaf_loop),
            WAY(survive_abort_signal),
            WAY(restore_and_abort),
            WAY(recover_then_segv),
            WAY(own_alternate_stack),
            WAY(lock_memory)};

JNIEXPORT void JNICALL Java_Crashes_inC(JNIEnv *env, jclass class, jstring way)
{
    (void)class;
    jni = env;
    const char *name = (*env)->GetStringUTFChars(env, way, NULL);
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        if (strcmp(name, ways[i].name) == 0)
            ways[i].go();
    (*env)->ReleaseStringUTFChars(env, way, name);
}
