/* Interrupts chosen threads again and again, and hands each context to a callback. */
#ifndef TICKER_H
#define TICKER_H

#include <signal.h>
#include <stdbool.h>

typedef struct {
    void (*on_tick)(void *ucontext); /* runs in a signal handler; need not keep errno */
    long interval_ns;                /* of real time, between one tick's end and the next */
    long delay_ns;                   /* before a thread's first tick */
    bool dual;                       /* a second timer, whose ticks can interrupt the first's */
    bool mask;                       /* ticks run with every signal blocked */
} TickerSettings;

/* Call once, before the others. */
void ticker_configure(const TickerSettings *settings);

/* These two apply to the calling thread. Returns false with errno set if there is no timer. */
bool ticker_start(void);
void ticker_stop(void);

/* Blocks the calling thread's ticks, and returns the mask to restore. Signal-safe. */
sigset_t ticker_hold(void);

#endif
