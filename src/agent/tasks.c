#include "agent/tasks.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/files.h"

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

/* The length of what was read, or 0 or less. */
static ssize_t read_task_file(int tasks, pid_t tid, const char *file, char *text, size_t size)
{
    char path[32];
    snprintf(path, sizeof path, "%d/%s", tid, file);
    int fd = openat(tasks, path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd >= 0 ? read(fd, text, size) : -1;
    close_if_open(&fd);
    return length;
}

bool task_name(int tasks, pid_t tid, char name[TASK_NAME_SIZE])
{
    ssize_t length = read_task_file(tasks, tid, "comm", name, TASK_NAME_SIZE);
    if (length > 0)
        name[length - 1] = '\0';
    return length > 0;
}

int64_t task_switches(int tasks, pid_t tid)
{
    char numbers[80] = ""; /* the time it ran, the time it waited, and its turns on a CPU */
    read_task_file(tasks, tid, "schedstat", numbers, sizeof numbers - 1);
    const char *last = strrchr(numbers, ' ');
    return last ? strtoll(last, NULL, 10) : 0;
}
