/* Signal handlers as the kernel has them. Under libjsig, sigaction() only sees the handlers that
 * the JVM chains to, and the JVM would take a fault of ours for one of its own. */
#ifndef SF_SAFE_ACTION_H
#define SF_SAFE_ACTION_H

#include "arch/machine.h"

#include <signal.h>

typedef struct {
    void (*handler)(int signo, siginfo_t *info, void *context);
    unsigned long flags;
    uintptr_t restorer;
    uint64_t mask;
} sf_action;

static inline void sf_change_action(int signo, const sf_action *action, sf_action *before)
{
    sf_syscall(SYS_rt_sigaction, signo, (long)action, (long)before, sizeof action->mask, 0, 0);
}

#endif
