/* The handler is never removed: a signal may still be on its way, and a handler installed later may
 * pass signals to it. */
#include "agent/handler.h"

#include <errno.h>
#include <pthread.h>

#include "agent/counter.h"
#include "agent/gate.h"
#include "agent/sampler.h"
#include "agent/signal_choice.h"
#include "agent/threads.h"
#include "common/message.h"

static bool counts_cpu;
static pthread_mutex_t signal_lock = PTHREAD_MUTEX_INITIALIZER; /* for the next three */
static struct sigaction displaced[NSIG];
static sigset_t blocked_in_jvm, ever_taken;
static int chosen_signal;
static _Atomic signal_guest guest;

static bool take(struct recorder *recorder, void *owner, const struct interruption *place,
                 uint32_t cpu_samples)
{
    struct thread *thread = owner;
    struct recorded_sample due[] = {
        {.event = JFR_CPU, .amount = counts_cpu ? cpu_samples : 0},
        {.event = JFR_WALL, .amount = atomic_exchange(&thread->owed, 0)},
        {.event = JFR_SWITCHES, .amount = atomic_exchange(&thread->owed_switches, 0)}};
    if (place->unseen && counts_cpu && thread->is_selected)
        recorder->recording.lost[LOST_BETWEEN_TICKS][JFR_CPU] += place->unseen;
    if (!thread->is_selected || !(due[0].amount | due[1].amount | due[2].amount))
        return false;
    recorder_sample(recorder, thread->tag, place, due, sizeof due / sizeof *due);
    return true;
}

static bool is_function(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* The default action would end the JVM, so a signal that nobody wants is dropped. */
static void pass_on(int signal, siginfo_t *info, void *ucontext)
{
    const struct sigaction *previous = &displaced[signal];
    if (!is_function(previous))
        return;
    if (previous->sa_flags & SA_SIGINFO)
        previous->sa_sigaction(signal, info, ucontext);
    else
        previous->sa_handler(signal);
}

static void deliver(struct sampler *sampler, struct counter *counter, const siginfo_t *info,
                    void *ucontext)
{
    struct recorder *recorder = gate_enter();
    if (!recorder)
        return;
    if (sampler)
        sampler_deliver(sampler, recorder, info, ucontext, take);
    else
        counter_deliver(counter, recorder, ucontext);
    gate_leave();
}

static void on_signal(int signal, siginfo_t *info, void *ucontext)
{
    struct sampler *sampler = sampler_of(info);
    struct counter *counter = sampler ? NULL : counter_of(info);
    bool is_for_guest = info->si_code == SI_TIMER && info->si_value.sival_ptr == &guest;
    if (!sampler && !counter && !is_for_guest) {
        pass_on(signal, info, ucontext);
        return;
    }
    int saved_errno = errno;
    if (is_for_guest)
        guest(ucontext);
    else
        deliver(sampler, counter, info, ucontext);
    errno = saved_errno;
}

/* Another profiler's signal often comes at the same tick as ours. It has to wait, or it would find
 * our handler in place of the program's code. Faults cannot wait. */
static sigset_t all_but_faults(void)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS};
    sigset_t signals;
    sigfillset(&signals);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&signals, faults[i]);
    return signals;
}

void handler_note_blocked_signals(void)
{
    pthread_sigmask(SIG_BLOCK, NULL, &blocked_in_jvm);
}

static bool is_ours(int signal)
{
    struct sigaction action;
    return sigaction(signal, NULL, &action) == 0 && action.sa_sigaction == on_signal;
}

static bool take_signal(int signal)
{
    struct sigaction present;
    sigaction(signal, NULL, &present);
    /* A handler that came after ours may pass signals to it, so the two would go in a circle. */
    if (sigismember(&ever_taken, signal) && is_function(&present))
        return complain("signal %d now has another handler: name another signal, or none", signal);
    sigaddset(&ever_taken, signal);
    displaced[signal] = present;
    /* SA_ONSTACK is for runtimes with tiny stacks, such as Go's, which demand it. */
    struct sigaction action = {.sa_sigaction = on_signal,
                               .sa_mask = all_but_faults(),
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    sigaction(signal, &action, NULL);
    return true;
}

/* Takes `signal`, or for 0 the one it chose before or a free one. Returns it, or 0 if none is free,
 * or -1 after telling the user why that one will not do. */
static int claim_signal(int signal)
{
    pthread_mutex_lock(&signal_lock);
    if (!signal && !(chosen_signal && is_ours(chosen_signal)))
        chosen_signal = choose_free_signal(&blocked_in_jvm);
    signal = signal ? signal : chosen_signal;
    bool is_taken = !signal || is_ours(signal) || take_signal(signal);
    pthread_mutex_unlock(&signal_lock);
    return is_taken ? signal : -1;
}

struct sigevent handler_lend_signal(signal_guest to)
{
    guest = to;
    return (struct sigevent){.sigev_signo = claim_signal(0), .sigev_value.sival_ptr = &guest};
}

bool handler_start(struct options *options)
{
    options->signal = claim_signal(options->signal);
    if (!options->signal)
        complain("this JVM is not profiled: no signal is free, so name one with 'signal'");
    if (options->signal <= 0)
        return false;
    counts_cpu = options_interval(options, JFR_CPU) != 0;
    return true;
}
