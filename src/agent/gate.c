/* A thread counts itself in before it looks at `current`, and gate_close() does the two in the
 * other order, so one of them always sees the other. */
#include "agent/gate.h"

#include <sched.h>

static struct recorder *_Atomic current;
static atomic_uint inside;

void gate_open(struct recorder *recorder)
{
    current = recorder;
}

void gate_close(void)
{
    current = NULL;
    while (inside > 0)
        sched_yield();
}

struct recorder *gate_enter(void)
{
    if (!current) /* so that a stream of latecomers cannot keep it from closing */
        return NULL;
    inside++;
    struct recorder *recorder = current;
    if (!recorder)
        inside--;
    return recorder;
}

void gate_leave(void)
{
    inside--;
}
