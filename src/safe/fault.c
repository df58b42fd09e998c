#include "safe/fault.h"

#include "arch/machine.h"
#include "safe/action.h"
#include "safe/hints.h"
#include "safe/room.h"

#include <signal.h>
#include <sys/syscall.h>

enum { FAULT_SIGNALS = 2 };
static const int fault_signals[FAULT_SIGNALS] = {SIGSEGV, SIGBUS};
static sf_action earlier[FAULT_SIGNALS];
static sf_last_handler last_handler;

/* A library that was there before us, and installs its handler again, passes faults back to us. So
 * the visits are counted in the top byte of uc_flags, which the kernel clears and then ignores. */
static void pass_on(int signo, siginfo_t *info, ucontext_t *context)
{
    enum { MAX_VISITS = 4 }; /* one for each copy of the library */
    const unsigned long one_visit = 1UL << 56;
    context->uc_flags += one_visit;
    if (context->uc_flags / one_visit > MAX_VISITS && last_handler)
        last_handler(signo, info, context, true);
    else
        earlier[signo == fault_signals[1]].handler(signo, info, context);
}

static void on_fault(int signo, siginfo_t *info, void *context)
{
    uintptr_t *pc = (uintptr_t *)((char *)context + SF_CONTEXT_PC);
    bool sent_by_a_process = info->si_code <= 0;
    if (*pc == (uintptr_t)sf_guarded_fault && !sent_by_a_process)
        *pc = (uintptr_t)sf_guarded_recovery;
    else
        pass_on(signo, info, context);
}

void sf_fault_install(sf_last_handler last)
{
    last_handler = last;
    sf_room_init();
    for (int i = 0; i < FAULT_SIGNALS; i++) {
        sf_change_action(fault_signals[i], NULL, &earlier[i]);
        sf_action ours = earlier[i]; /* the JVM's handler keeps its mask and flags */
        ours.handler = on_fault;
        ours.flags |= SA_SIGINFO;
        if ((uintptr_t)earlier[i].handler > (uintptr_t)SIG_IGN)
            sf_change_action(fault_signals[i], &ours, NULL);
    }
}

static bool handler_is_ours(int signo)
{
    sf_action action = {0};
    sf_change_action(signo, NULL, &action);
    return action.handler == on_fault;
}

static long change_mask(int how, const uint64_t *signals, uint64_t *before)
{
    return sf_syscall(SYS_rt_sigprocmask, how, (long)signals, (long)before, sizeof *signals, 0, 0);
}

SF_HOT SF_OWN_FRAME bool sf_fault_arm(sf_range own_stack, uint32_t *unblocked)
{
    const uint64_t faults = 1U << (SIGSEGV - 1) | 1U << (SIGBUS - 1);
    uint64_t before = 0;
    if (!handler_is_ours(SIGSEGV) || !handler_is_ours(SIGBUS) ||
        !sf_has_room_for_signal(own_stack) || change_mask(SIG_UNBLOCK, &faults, &before) != 0)
        return false;
    *unblocked = (uint32_t)(before & faults);
    return true;
}

void sf_fault_disarm(uint32_t unblocked)
{
    const uint64_t signals = unblocked;
    if (signals)
        change_mask(SIG_BLOCK, &signals, NULL);
}
