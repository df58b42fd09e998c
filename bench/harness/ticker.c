#include "ticker.h"
#include "random.h"

#include <errno.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#define FIRST_SIGNAL (SIGRTMIN + 4)
enum { MAX_TIMERS = 2, SECOND_NS = 1000000000 };

static TickerSettings ticker;
HANDLER_LOCAL timer_t timers[MAX_TIMERS];
HANDLER_LOCAL volatile sig_atomic_t timer_count;
HANDLER_LOCAL uint64_t jitter_state;

/* A timer fires once and is set again after its tick, so slow ticks cannot starve the program.
 * Jitter keeps it out of step with the program and with the other timer. */
static void arm(int timer, long delay_ns)
{
    long percent = 75 + (long)(random_next(&jitter_state) % 51);
    long ns = delay_ns + ticker.interval_ns * percent / 100;
    struct itimerspec when = {.it_value = {ns / SECOND_NS, ns % SECOND_NS}};
    timer_settime(timers[timer], 0, &when, NULL);
}

static void on_signal(int signo, siginfo_t *info, void *ucontext)
{
    (void)info;
    int timer = signo - FIRST_SIGNAL;
    if (timer >= timer_count)
        return;
    int saved_errno = errno;
    ticker.on_tick(ucontext);
    arm(timer, 0);
    errno = saved_errno;
}

void ticker_configure(const TickerSettings *settings)
{
    ticker = *settings;
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    if (ticker.mask)
        sigfillset(&action.sa_mask);
    for (int timer = 0; timer < MAX_TIMERS; timer++)
        sigaction(FIRST_SIGNAL + timer, &action, NULL);
}

bool ticker_start(void)
{
    for (int timer = 0; timer < (ticker.dual ? 2 : 1); timer++) {
        struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                                 .sigev_signo = FIRST_SIGNAL + timer};
        event._sigev_un._tid = gettid();
        if (timer_create(CLOCK_MONOTONIC, &event, &timers[timer]))
            return false;
        timer_count = timer + 1;
        arm(timer, ticker.delay_ns);
    }
    return true;
}

void ticker_stop(void)
{
    while (timer_count > 0)
        timer_delete(timers[--timer_count]);
}

sigset_t ticker_hold(void)
{
    sigset_t ticks, before;
    sigemptyset(&ticks);
    for (int timer = 0; timer < MAX_TIMERS; timer++)
        sigaddset(&ticks, FIRST_SIGNAL + timer);
    pthread_sigmask(SIG_BLOCK, &ticks, &before);
    return before;
}
