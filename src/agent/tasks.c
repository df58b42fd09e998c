#include "agent/tasks.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int tasks_open(void)
{
    return open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

void tasks_visit(int tasks, void (*visit)(pid_t tid))
{
    struct dirent64 buffer[64];
    lseek(tasks, 0, SEEK_SET);
    for (long size; (size = syscall(SYS_getdents64, tasks, buffer, sizeof buffer)) > 0;) {
        for (long at = 0; at < size;) {
            const struct dirent64 *task = (const struct dirent64 *)((char *)buffer + at);
            pid_t tid = (pid_t)strtol(task->d_name, NULL, 10);
            if (tid > 0)
                visit(tid);
            at += task->d_reclen;
        }
    }
}

bool task_name(int tasks, pid_t tid, char name[TASK_NAME_SIZE])
{
    char path[32];
    snprintf(path, sizeof path, "%d/comm", tid);
    int fd = openat(tasks, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t length = read(fd, name, TASK_NAME_SIZE);
    close(fd);
    if (length > 0)
        name[length - 1] = '\0';
    return length > 0;
}
