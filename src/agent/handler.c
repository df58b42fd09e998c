/* The handler is never removed: a signal may still be on its way, and a handler installed later may
 * pass signals to it. It announces itself in `running` before it looks at `is_recording`, and
 * handler_stop() does the two in the other order, so one of them always sees the other. */
#include "agent/handler.h"

#include <errno.h>
#include <sched.h>

#include "agent/sampler.h"
#include "agent/threads.h"

static struct recorder *current;
static bool counts_cpu;
static atomic_bool is_recording;
static atomic_uint running;
static struct sigaction previous;

static bool take(void *owner, const struct interruption *place, uint32_t cpu_samples)
{
    struct thread *thread = owner;
    uint32_t counts[JFR_EVENT_COUNT] = {
        [JFR_CPU] = counts_cpu ? cpu_samples : 0, [JFR_WALL] = atomic_exchange(&thread->owed, 0)};
    if (!thread->is_selected || !(counts[JFR_CPU] || counts[JFR_WALL]))
        return false;
    recorder_sample(current, thread->label, place, counts);
    return true;
}

/* The default action would end the JVM, so a signal that nobody wants is dropped. */
static void pass_on(int signal, siginfo_t *info, void *ucontext)
{
    if (previous.sa_handler == SIG_DFL || previous.sa_handler == SIG_IGN)
        return;
    if (previous.sa_flags & SA_SIGINFO)
        previous.sa_sigaction(signal, info, ucontext);
    else
        previous.sa_handler(signal);
}

static void on_signal(int signal, siginfo_t *info, void *ucontext)
{
    struct sampler *sampler = sampler_of(info);
    if (!sampler) {
        pass_on(signal, info, ucontext);
        return;
    }
    int saved_errno = errno;
    running++;
    if (is_recording)
        sampler_deliver(sampler, info, ucontext, take);
    running--;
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

void handler_start(struct recorder *recorder, const struct options *options)
{
    current = recorder;
    counts_cpu = options_interval(options, JFR_CPU) != 0;
    is_recording = true;
    /* SA_ONSTACK is for runtimes with tiny stacks, such as Go's, which demand it. */
    struct sigaction action = {.sa_sigaction = on_signal,
                               .sa_mask = all_but_faults(),
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    sigaction(options->signal, &action, &previous);
}

void handler_stop(void)
{
    is_recording = false;
    while (running > 0)
        sched_yield();
}
