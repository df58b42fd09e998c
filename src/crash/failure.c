#include "crash/failure.h"

#include <linux/futex.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "arch/signal_frame.h"
#include "common/clocks.h"
#include "safe/reader.h"
#include "walk/walk.h"

const int fault_signals[FAULT_SIGNAL_COUNT] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};

enum { MOST_FRAMES = 1 << 19 }; /* the most that a stack of 8 MB can hold */

static struct failure failure;
static surefoot_frame frames[MOST_FRAMES];
static ucontext_t context;
static pid_t process, watch;
static int alarm_fd = -1;
static _Atomic pid_t first_to_fail, last_to_fail;
static atomic_bool is_offered;
static atomic_int is_released;

static bool is_fault(int signal)
{
    for (size_t i = 0; i < FAULT_SIGNAL_COUNT; i++)
        if (signal == fault_signals[i])
            return true;
    return false;
}

static void note_signal(uintptr_t info, uintptr_t ucontext)
{
    sf_reader reader = {0};
    siginfo_t found = {0};
    if (info)
        sf_read_bytes(&reader, info, &found, sizeof found);
    if (!failure.pc || is_fault(found.si_signo)) {
        failure.info = found;
        sf_read_bytes(&reader, ucontext, &context, SF_CONTEXT_REGISTERS_END);
        failure.pc = *(const uintptr_t *)((char *)&context + SF_CONTEXT_PC);
    }
    sf_reader_close(&reader);
}

static uintptr_t info_beside(uintptr_t ucontext)
{
    sf_reader reader = {0};
    uintptr_t info = sf_signal_info(&reader, ucontext);
    sf_reader_close(&reader);
    return info;
}

/* The JVM aborts within its handler, and may fault again while it reports. The cause is the oldest
 * fault that the thread is still handling. */
static void find_first_fault(uintptr_t ucontext)
{
    enum { MOST_SIGNALS = 64 };
    for (int i = 0; i < MOST_SIGNALS; i++) {
        sf_walk_facts facts;
        sf_walk(&failure.thread.stack, (const void *)ucontext, WALK_OPTIONS, &facts);
        ucontext = facts.next_context;
        if (!ucontext)
            return;
        note_signal(info_beside(ucontext), ucontext);
    }
}

/* On POWER the JVM's handler reads the faulting instruction. If that could not be fetched, the
 * handler faults at the same address, and the cause is the fault that it was handling. */
static void pass_fault_of_handler(uintptr_t ucontext)
{
    sf_walk_facts facts;
    sf_walk(&failure.thread.stack, (const void *)ucontext, WALK_OPTIONS, &facts);
    if (!facts.next_context)
        return;
    sf_reader reader = {0};
    uintptr_t older_pc = sf_read_word(&reader, facts.next_context + SF_CONTEXT_PC);
    sf_reader_close(&reader);
    if (older_pc == (uintptr_t)failure.info.si_addr && !reader.faults)
        note_signal(info_beside(facts.next_context), facts.next_context);
}

static void walk_from_cause(void)
{
    /* No instruction ran at a pc that could not be fetched, so it is as good as null. */
    if (failure.info.si_signo == SIGSEGV && (uintptr_t)failure.info.si_addr == failure.pc)
        *(uintptr_t *)((char *)&context + SF_CONTEXT_PC) = 0;
    surefoot_stack *stack = &failure.thread.stack;
    failure.thread.end = surefoot_walk(stack, &context, WALK_OPTIONS);
    if (!failure.info.si_signo && stack->count) { /* the first frame is our hook's */
        stack->frames++;
        stack->capacity--;
        stack->count--;
    }
}

static void describe_failure(const siginfo_t *info, const void *ucontext, enum failure_kind kind)
{
    failure.kind = kind;
    failure.handle = surefoot_current_thread();
    failure.thread.stack = (surefoot_stack){.frames = frames, .capacity = MOST_FRAMES};
    note_signal((uintptr_t)info, (uintptr_t)ucontext);
    if (kind == FAILURE_ABORT)
        find_first_fault((uintptr_t)ucontext);
    if (kind == FAILURE_FAULT)
        pass_fault_of_handler((uintptr_t)ucontext);
    walk_from_cause();
}

void failure_wait(void)
{
    uint64_t limit = clock_ns(CLOCK_MONOTONIC) + (uint64_t)REPORT_LIMIT_SECONDS * NS_PER_SECOND;
    struct timespec until = from_ns(limit);
    while (!is_released && clock_ns(CLOCK_MONOTONIC) < limit)
        syscall(SYS_futex, &is_released, FUTEX_WAIT_BITSET_PRIVATE, 0, &until, NULL,
                FUTEX_BITSET_MATCH_ANY);
    failure_release();
}

/* The watch has found damage that it cannot get past. That is no reason for the JVM to end. */
static void retire_watch(void)
{
    failure_release();
    for (;;)
        pause();
}

void failure_report(const siginfo_t *info, const void *ucontext, enum failure_kind kind)
{
    enum { HEAD_START_NS = 100 * NS_PER_MS };
    if (getpid() != process) /* a child of fork() has no watch */
        return;
    pid_t self = sf_own_tid();
    pid_t first = 0;
    if (self == watch && info && info->si_code > 0)
        retire_watch();
    if (self == watch || (is_released && !first_to_fail))
        return;
    last_to_fail = self;
    if (atomic_compare_exchange_strong(&first_to_fail, &first, self)) {
        describe_failure(info, ucontext, kind);
        is_offered = true;
        eventfd_write(alarm_fd, 1);
        failure_wait();
    } else if (first != self) {
        failure_wait();
        sleep_ns(HEAD_START_NS); /* so hs_err is of the first too */
    }
}

/* A failing thread may itself end the process by exit(). */
void failure_hold_exit(void)
{
    enum { HS_ERR_SECONDS = 10 };
    pid_t self = sf_own_tid();
    if (!first_to_fail || getpid() != process || self == first_to_fail || self == last_to_fail)
        return;
    failure_wait();
    for (struct timespec rest = {HS_ERR_SECONDS, 0}; nanosleep(&rest, &rest) != 0;)
        continue;
}

bool failure_has_begun(void)
{
    return first_to_fail != 0;
}

void failure_watch_from_here(void)
{
    watch = sf_own_tid();
}

int failure_listen(void)
{
    process = getpid();
    alarm_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return alarm_fd;
}

struct failure *failure_take(void)
{
    eventfd_read(alarm_fd, &(eventfd_t){0});
    return atomic_exchange(&is_offered, false) ? &failure : NULL;
}

void failure_release(void)
{
    is_released = true;
    syscall(SYS_futex, &is_released, FUTEX_WAKE_PRIVATE, INT32_MAX, NULL, NULL, 0);
}
