/* What the kernel tells of another thread of this process, without disturbing it. */
#ifndef SF_NATIVE_TASK_H
#define SF_NATIVE_TASK_H

#include <stdbool.h>
#include <stdint.h>

/* In nanoseconds, exact at the moment of asking. -1 if there is no such thread. */
int64_t sf_task_cpu_time(int32_t tid);

typedef struct {
    uintptr_t pc, sp;
} sf_system_call;

/* Where the thread will return to from the system call that it sleeps in; all 0 if there is none,
 * or /proc does not say. */
sf_system_call sf_task_system_call(int32_t tid);

#endif
