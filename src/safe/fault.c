#include "safe/fault.h"

#include "machine.h"

#include <signal.h>
#include <sys/syscall.h>

enum { FAULT_SIGNALS = 2 };
static const int fault_signals[FAULT_SIGNALS] = {SIGSEGV, SIGBUS};
static struct sigaction earlier[FAULT_SIGNALS];

static void pass_on(int signo, siginfo_t *info, void *context)
{
    const struct sigaction *action = &earlier[signo == fault_signals[1]];
    if (action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN) {
        sigaction(signo, action, NULL);
        (void)raise(signo);
    } else if (action->sa_flags & SA_SIGINFO) {
        action->sa_sigaction(signo, info, context);
    } else {
        action->sa_handler(signo);
    }
}

static void on_fault(int signo, siginfo_t *info, void *context)
{
    uintptr_t *pc = (uintptr_t *)((char *)context + SF_CONTEXT_PC);
    bool sent_by_a_process = info->si_code <= 0;
    if (*pc == (uintptr_t)sf_guarded_load && !sent_by_a_process)
        *pc = (uintptr_t)sf_guarded_recovery;
    else
        pass_on(signo, info, context);
}

void sf_fault_install(void)
{
    for (int i = 0; i < FAULT_SIGNALS; i++) {
        sigaction(fault_signals[i], NULL, &earlier[i]);
        struct sigaction ours = earlier[i]; /* the JVM's handler keeps its mask and flags */
        ours.sa_sigaction = on_fault;
        ours.sa_flags |= SA_SIGINFO;
        sigaction(fault_signals[i], &ours, NULL);
    }
}

/* Asks the kernel, because libjsig answers sigaction() with the handler that it will chain to. */
static bool handler_is_ours(int signo)
{
    uintptr_t kernel_action[4] = {0}; /* the handler comes first */
    sf_syscall(SYS_rt_sigaction, signo, 0, (long)kernel_action, sizeof(uint64_t), 0, 0);
    return kernel_action[0] == (uintptr_t)on_fault;
}

static long change_mask(int how, const uint64_t *signals, uint64_t *before)
{
    return sf_syscall(SYS_rt_sigprocmask, how, (long)signals, (long)before, sizeof *signals, 0, 0);
}

bool sf_fault_arm(uint64_t *unblocked)
{
    const uint64_t faults = 1U << (SIGSEGV - 1) | 1U << (SIGBUS - 1);
    uint64_t before = 0;
    if (!handler_is_ours(SIGSEGV) || !handler_is_ours(SIGBUS) ||
        change_mask(SIG_UNBLOCK, &faults, &before) != 0)
        return false;
    *unblocked = before & faults;
    return true;
}

void sf_fault_disarm(uint64_t unblocked)
{
    if (unblocked)
        change_mask(SIG_BLOCK, &unblocked, NULL);
}
