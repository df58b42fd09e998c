/* SIGPROF and SIGVTALRM are left to other profilers, many of which take them without looking.
 * Linux never raises SIGSTKFLT, and neither glibc nor the JDK uses it. It comes before the
 * real-time signals because those queue, which rules out perf: see perf_event.h. */
#include "agent/signal_choice.h"

#include "common/options.h"

/* New threads inherit the mask, so a signal that is blocked in the JVM would reach none of them. */
static bool is_free(int signal, const sigset_t *blocked)
{
    struct sigaction action;
    return sigaction(signal, NULL, &action) == 0 && action.sa_handler == SIG_DFL &&
           !sigismember(blocked, signal);
}

int choose_free_signal(const sigset_t *blocked)
{
    if (is_free(SIGSTKFLT, blocked))
        return SIGSTKFLT;
    /* Programs count their own real-time signals up from the first. */
    for (int signal = LAST_SAMPLE_SIGNAL; signal >= SIGRTMIN; signal--)
        if (is_free(signal, blocked))
            return signal;
    return 0;
}
