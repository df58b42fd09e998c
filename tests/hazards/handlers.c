/* Other fault handlers, before and after ours. */
#include "hazards.h"

static struct sigaction replaced;
static long foreign_calls;

/* A handler as libraries write them: it passes on what is not its own. */
static void foreign_handler(int signo, siginfo_t *info, void *context)
{
    uintptr_t address = (uintptr_t)info->si_addr;
    REQUIRE(address != unmapped && address != past_end); /* no fault of ours may come here */
    foreign_calls++;
    replaced.sa_sigaction(signo, info, context);
}

/* Called both before and after Surefoot starts, it leaves a circle: it passes faults to us, and we
 * to it. */
void install_handler(void)
{
    struct sigaction action = {.sa_sigaction = foreign_handler, .sa_flags = SA_SIGINFO};
    REQUIRE(!sigaction(SIGSEGV, &action, &replaced));
}

void recover(void)
{
    ucontext_t here;
    Result result;
    getcontext(&here);
    guarded_loads = 0;
    walk_into_fault(unmapped);
    walk_into_fault(past_end);
    walk(&result, &here, SUREFOOT_C_FRAMES);
    require_true(&result);
    REPORT(guarded_loads), REPORT(foreign_calls);
}

void crash(void)
{
    *(volatile int *)0x1230 = 0;
}
