/* There are three traps, and the first that a crash meets has it reported:
 *
 *   a fault      that the JVM declines. This is before hs_err, which can hang, and before OnError.
 *   abort hook   for the JVM's own errors, and for faults that the first could not judge
 *   SIGABRT      for abort(), and for a JVM whose hook is unknown */
#include "crash/traps.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "api/setup.h"
#include "chain/chain.h"
#include "crash/failure.h"
#include "crash/spare_stack.h"
#include "hotspot/code_cache.h"
#include "hotspot/layout.h"
#include "hotspot/libjvm.h"
#include "safe/action.h"
#include "safe/fault.h"
#include "safe/room.h"

static sf_action earlier[NSIG];
static bool earlier_is_jvms[NSIG];
static sf_last_handler jvm_handler;
static void (*earlier_hook)(void);
static atomic_bool is_armed;

static void report(const siginfo_t *info, const void *ucontext, enum failure_kind kind)
{
    if (is_armed)
        failure_report(info, ucontext, kind);
}

/* The signal is blocked until the handler returns, so a core dump shows the interrupted code. */
static void take_default_action(int signal, siginfo_t *info)
{
    sf_change_action(signal, &(sf_action){0}, NULL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal);
    pthread_sigmask(SIG_BLOCK, &only, NULL);
    if (syscall(SYS_rt_tgsigqueueinfo, getpid(), sf_own_tid(), signal, info) != 0)
        raise(signal);
}

static uintptr_t interrupted_sp(const ucontext_t *context)
{
    return sf_word_at((uintptr_t)context + SF_CONTEXT_SP);
}

/* Whether the signal came on an alternate stack only because we asked for that. */
static bool was_diverted(int signal, const ucontext_t *context)
{
    sf_range alternate = {(uintptr_t)context->uc_stack.ss_sp, context->uc_stack.ss_size};
    return !(earlier[signal].flags & SA_ONSTACK) && sf_range_has(alternate, (uintptr_t)context) &&
           !sf_range_has(alternate, interrupted_sp(context));
}

/* As far as a frame, or the JVM's probe of the stack ahead, can reach. */
static bool is_near_sp(const siginfo_t *info, const ucontext_t *context)
{
    const uintptr_t near = 1 << 20;
    return info->si_code > 0 &&
           (uintptr_t)info->si_addr - interrupted_sp(context) + near < 2 * near;
}

/* The frame that the kernel has built shows how much it would have needed. */
static bool would_have_had_room(const ucontext_t *context)
{
    uintptr_t top = (uintptr_t)context->uc_stack.ss_sp + context->uc_stack.ss_size;
    return sf_has_stack_below(interrupted_sp(context) - SF_RED_ZONE, top - (uintptr_t)context);
}

/* Another runtime's alternate stack may be too small for the JVM. When we return, the instruction
 * faults again. */
static bool moves_to_spare_stack(const siginfo_t *info, ucontext_t *context)
{
    return info->si_code > 0 && context->uc_stack.ss_size < STAND_IN_BYTES &&
           spare_stack_replace(context);
}

/* A library may recover from its own faults only on the stack where they happened, as
 * async-profiler does, and its handler may be before or after ours. So the fault happens again, on
 * that stack. */
static bool moves_to_own_stack(const siginfo_t *info, ucontext_t *context)
{
    return info->si_code > 0 && !sf_is_generated(sf_word_at((uintptr_t)context + SF_CONTEXT_PC)) &&
           spare_stack_leave(context);
}

static void handle_fault(int signal, siginfo_t *info, ucontext_t *context)
{
    bool is_diverted = was_diverted(signal, context);
    if (is_diverted && moves_to_spare_stack(info, context))
        return;
    bool is_on_stack = is_near_sp(info, context);
    if (is_diverted && is_on_stack && !would_have_had_room(context)) {
        report(info, context, FAILURE_OVERFLOW);
        take_default_action(signal, info);
        return;
    }
    if (is_diverted && moves_to_own_stack(info, context))
        return;
    /* To ask twice about a stack's guard pages would change what the JVM prints. */
    if (earlier_is_jvms[signal] && !is_on_stack) {
        if (jvm_handler(signal, info, context, false))
            return;
        report(info, context, FAILURE_FAULT);
    }
    earlier[signal].handler(signal, info, context);
}

static void on_fault_signal(int signal, siginfo_t *info, void *context)
{
    int saved_errno = errno;
    handle_fault(signal, info, context);
    errno = saved_errno;
}

/* It stands for the default action. A later handler that calls it would have skipped that, and one
 * that has put it back by signal() gives it no more than the number. */
static void on_abort_signal(int signal, siginfo_t *info, void *context)
{
    sf_action present = {0};
    sf_change_action(SIGABRT, NULL, &present);
    if (present.handler != on_abort_signal)
        return;
    siginfo_t raised = {.si_signo = signal, .si_code = SI_TKILL};
    raised.si_pid = getpid();
    ucontext_t here;
    getcontext(&here);
    bool has_details = present.flags & SA_SIGINFO;
    report(has_details ? info : &raised, has_details ? context : &here, FAILURE_ABORT);
    take_default_action(signal, has_details ? info : &raised);
}

static void on_jvm_abort(void)
{
    ucontext_t context;
    getcontext(&context);
    report(NULL, &context, FAILURE_ABORT);
    atomic_thread_fence(memory_order_acquire); /* the JVM found us by a plain load */
    if (earlier_hook)
        earlier_hook();
}

static bool is_in_libjvm(JavaVM *vm, const void *address)
{
    Dl_info found, jvm;
    return dladdr(address, &found) && dladdr(sf_address_in_libjvm(vm), &jvm) &&
           found.dli_fbase == jvm.dli_fbase;
}

static void trap_fault(JavaVM *vm, int signal)
{
    sf_change_action(signal, NULL, &earlier[signal]);
    sf_action ours = earlier[signal];
    earlier_is_jvms[signal] = jvm_handler && is_in_libjvm(vm, (const void *)ours.handler);
    bool shows_overflow = signal == SIGSEGV && (uintptr_t)ours.handler > (uintptr_t)SIG_IGN;
    ours.handler = on_fault_signal;
    ours.flags |= SA_SIGINFO | (shows_overflow ? SA_ONSTACK : 0);
    if (earlier_is_jvms[signal] || shows_overflow)
        sf_change_action(signal, &ours, NULL);
}

/* A program with a handler of its own may mean to survive the signal. */
static void trap_abort(void)
{
    struct sigaction action;
    if (sigaction(SIGABRT, NULL, &action) != 0 || action.sa_handler != SIG_DFL)
        return;
    action = (struct sigaction){.sa_sigaction = on_abort_signal, .sa_flags = SA_SIGINFO};
    sigaction(SIGABRT, &action, NULL);
}

static void trap_faults(JavaVM *vm, sf_last_handler of_jvm)
{
    jvm_handler = of_jvm;
    for (size_t i = 0; i < FAULT_SIGNAL_COUNT; i++)
        trap_fault(vm, fault_signals[i]);
}

bool traps_set_with_walker(JavaVM *vm)
{
    chain_prepare(vm);
    sf_setup_before_handler = trap_faults;
    return surefoot_init_native(vm) == 0;
}

void traps_arm(void)
{
    if (!sf_is_ready(SF_READY))
        return;
    is_armed = true;
    trap_abort();
    atexit(failure_hold_exit);
    void (**hook)(void) = (void (**)(void))sf_vm.unexported.abort_hook;
    if (hook) {
        earlier_hook = *hook;
        atomic_thread_fence(memory_order_release); /* another thread may abort at once */
        *hook = on_jvm_abort;
    }
}
