#include "safe/room.h"

#include "arch/machine.h"
#include "safe/hints.h"

#include <errno.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/syscall.h>

static size_t needed;      /* below the sp at the time of asking */
static size_t above_guard; /* so far up a JVM's stack, there is room whatever its flags say */

void sf_room_init(void)
{
    /* Kernels that do not give the size of their frame have no registers that need more. */
    enum { AT_SIGNAL_FRAME = 51, OLD_SIGNAL_FRAME = 4096, OWN_FRAMES = 4096 };
    /* The JVM counts its three zones in small pages, and rounds each up. libc adds one page. */
    enum { GUARD_BYTES = 28 * SF_SMALLEST_PAGE, ROUNDED_PAGES = 4 };
    size_t signal_frame = getauxval(AT_SIGNAL_FRAME);
    needed = (signal_frame ? signal_frame : OLD_SIGNAL_FRAME) + OWN_FRAMES;
    above_guard = GUARD_BYTES + ROUNDED_PAGES * getauxval(AT_PAGESZ) + needed;
}

/* The kernel reads the set before it finds the operation to be invalid. */
static bool is_readable(uintptr_t address)
{
    return sf_syscall(SYS_rt_sigprocmask, -1, (long)address, 0, sizeof(uint64_t), 0, 0) != -EFAULT;
}

SF_RARE bool sf_has_stack_below(uintptr_t sp, size_t size)
{
    for (uintptr_t at = (sp - size) / SF_SMALLEST_PAGE * SF_SMALLEST_PAGE; at < sp;
         at += SF_SMALLEST_PAGE)
        if (!is_readable(at))
            return false;
    return true;
}

bool sf_is_above_guard(sf_range stack, uintptr_t sp)
{
    return sf_range_has(stack, sp) && sp - stack.begin > above_guard;
}

/* An alternate stack may be a variable on the thread's own, so only the kernel can rule it out. */
bool sf_has_room_for_signal(sf_range own_stack)
{
    uintptr_t sp = sf_own_sp();
    stack_t alternate = {0};
    sf_syscall(SYS_sigaltstack, 0, (long)&alternate, 0, 0, 0, 0);
    if (alternate.ss_flags & SS_ONSTACK)
        return sp - (uintptr_t)alternate.ss_sp > needed;
    if (sf_is_above_guard(own_stack, sp))
        return true;
    /* A coroutine's stack, or an alternate one that the kernel has disarmed, may end anywhere. */
    bool is_borrowed = own_stack.size && !sf_range_has(own_stack, sp);
    return !is_borrowed && sf_has_stack_below(sp, needed);
}
