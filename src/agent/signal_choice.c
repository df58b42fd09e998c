/* SIGPROF and SIGVTALRM are left to other profilers, many of which take them without looking.
 * Linux never raises SIGSTKFLT, and neither glibc nor the JDK uses it. It comes before the
 * real-time signals because those queue, which rules out perf: see perf_event.h. */
#include "agent/signal_choice.h"

#include <signal.h>

#include "common/options.h"

/* New threads inherit the mask, so a signal that is blocked here would reach none of them. */
static bool is_free(int signal)
{
    struct sigaction action;
    sigset_t blocked;
    return sigaction(signal, NULL, &action) == 0 && action.sa_handler == SIG_DFL &&
           pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0 && !sigismember(&blocked, signal);
}

int choose_free_signal(void)
{
    if (is_free(SIGSTKFLT))
        return SIGSTKFLT;
    /* Programs count their own real-time signals up from the first. */
    for (int signal = LAST_SAMPLE_SIGNAL; signal >= SIGRTMIN; signal--)
        if (is_free(signal))
            return signal;
    return 0;
}
