/* The kernel ends a process whose stack has no room for a signal's frame. So each Java thread gets
 * an alternate stack, on which a native stack overflow can still be reported. */
#ifndef SUREFOOT_CRASH_SPARE_STACK_H
#define SUREFOOT_CRASH_SPARE_STACK_H

#include <signal.h>
#include <stdbool.h>

/* The JVM's handler runs there too, and may have to write its own report. */
enum { SPARE_STACK_BYTES = 264 << 10 };

/* The size tells one that stands in for another runtime's, which cannot do without. */
enum { STAND_IN_BYTES = SPARE_STACK_BYTES - 64 };

/* For the calling thread, until it ends. One that has an alternate stack keeps it. */
void spare_stack_give(void);

/* For a handler on another alternate stack: later signals come on a new spare one. False if there
 * is no memory. Signal-safe. */
bool spare_stack_replace(ucontext_t *context);

/* For a handler on a stack from spare_stack_give(): later signals come on the thread's own. False
 * on any other stack. Signal-safe. */
bool spare_stack_leave(ucontext_t *context);

#endif
