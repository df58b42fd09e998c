/* The threads of this process, as /proc/self/task has them. Nothing here allocates. */
#ifndef SUREFOOT_AGENT_TASKS_H
#define SUREFOOT_AGENT_TASKS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* The descriptor that the others take, or -1 with errno set. */
int tasks_open(void);

/* A listing can skip a live thread while others end. */
void tasks_visit(int tasks, void (*visit)(pid_t tid));

enum { TASK_NAME_SIZE = 32 };

/* False if the thread has ended. */
bool task_name(int tasks, pid_t tid, char name[TASK_NAME_SIZE]);

/* How often it was given a CPU, or 0 if the kernel does not say. */
int64_t task_switches(int tasks, pid_t tid);

#endif
