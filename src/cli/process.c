#include "cli/process.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/clocks.h"
#include "common/files.h"

char *read_file_in(int folder, const char *name, size_t *size)
{
    enum { MOST_BYTES = 2 << 20 }; /* the limit on a command line, and on a JVM's counters */
    int fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    char *text = fd >= 0 ? malloc(MOST_BYTES + 1) : NULL;
    size_t used = 0;
    for (ssize_t got; text && (got = read(fd, text + used, MOST_BYTES - used)) > 0;)
        used += (size_t)got;
    if (text)
        text[used] = '\0';
    if (size)
        *size = used;
    close_if_open(&fd);
    return text;
}

static const char *field(const char *status, const char *label)
{
    const char *found = strstr(status, label);
    return found ? found + strlen(label) : "";
}

/* Number `index` of a line, or its last if it has fewer. */
static unsigned long number_in(const char *line, unsigned index)
{
    unsigned long number = 0;
    for (unsigned i = 0; i <= index && *line == '\t'; i++)
        number = strtoul(line, (char **)&line, 10);
    return number;
}

static void read_groups(struct process *process, const char *line)
{
    process->group_count = 0;
    while (process->group_count < MOST_GROUPS && isdigit((unsigned char)line[strspn(line, " \t")]))
        process->groups[process->group_count++] = (gid_t)strtoul(line, (char **)&line, 10);
}

bool process_refresh(struct process *process)
{
    enum { EFFECTIVE = 1, INNERMOST = 32 };
    char *status = read_file_in(process->folder, "status", NULL);
    if (!status)
        return false;
    process->leader = (pid_t)number_in(field(status, "\nTgid:"), 0);
    process->pid_inside = (pid_t)number_in(field(status, "\nNStgid:"), INNERMOST);
    process->uid = (uid_t)number_in(field(status, "\nUid:"), EFFECTIVE);
    process->gid = (gid_t)number_in(field(status, "\nGid:"), EFFECTIVE);
    read_groups(process, field(status, "\nGroups:"));
    process->state = *field(status, "\nState:\t");
    process->threads = (unsigned)number_in(field(status, "\nThreads:"), 0);
    process->catches_sigquit = strtoull(field(status, "\nSigCgt:"), NULL, 16) >> (SIGQUIT - 1) & 1;
    free(status);
    errno = ESRCH;
    return process->leader && (process->state != 'Z' || process->threads > 1);
}

bool process_open(struct process *process, pid_t pid)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d", pid);
    *process = (struct process){pid, open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), .leader = 0};
    return process->folder >= 0 && process_refresh(process);
}

void process_close(struct process *process)
{
    close_if_open(&process->folder);
}

static void note_mapping(struct process *process, const char *line)
{
    const char *permissions = strchr(line, ' ');
    const char *file = strrchr(line, '/');
    if (!permissions || !file)
        return;
    const char *counters = strstr(line, "/hsperfdata_");
    if (counters && strchr(counters + 1, '/') == file &&
        strtol(file + 1, NULL, 10) == process->pid_inside)
        snprintf(process->counters, sizeof process->counters, "%.*s",
                 (int)strcspn(counters + 1, "\n"), counters + 1);
    if (permissions[3] != 'x')
        return; /* a debugger or a linker maps libraries too */
    process->has_libjvm |= strstr(file, "/libjvm.so") != NULL;
    process->is_openj9 |= strstr(file, "/libj9vm") != NULL;
    process->has_agent |= strstr(file, "libsurefoot-agent") != NULL;
}

bool process_read_maps(struct process *process)
{
    int fd = openat(process->folder, "maps", O_RDONLY | O_CLOEXEC);
    FILE *maps = fd >= 0 ? fdopen(fd, "r") : NULL;
    if (!maps) {
        close_if_open(&fd);
        return false;
    }
    process->has_libjvm = process->is_openj9 = process->has_agent = false;
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, maps) > 0;)
        note_mapping(process, line);
    free(line);
    fclose(maps);
    return true;
}

/* A JVM's child has its mappings until it runs another program, but only one thread. */
bool process_is_jvm(const struct process *process)
{
    return process->has_libjvm && process->threads > 1;
}

bool process_is_young(const struct process *process)
{
    enum { FIELDS_AFTER_NAME = 20 };
    char *stat = read_file_in(process->folder, "stat", NULL);
    const char *start = stat ? strrchr(stat, ')') : NULL;
    for (int i = 0; start && i < FIELDS_AFTER_NAME; i++)
        start = strchr(start + 1, ' ');
    uint64_t tick = NS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
    bool is_young =
        start && clock_ns(CLOCK_BOOTTIME) - strtoull(start, NULL, 10) * tick < NS_PER_SECOND;
    free(stat);
    return is_young;
}

bool process_is_in_group(const struct process *process, gid_t group)
{
    for (size_t i = 0; i < process->group_count; i++)
        if (process->groups[i] == group)
            return true;
    return process->gid == group;
}

bool process_lend_groups(const struct process *process)
{
    return setgroups(process->group_count, process->groups) == 0;
}

bool process_has_thread(const struct process *process, const char *name)
{
    DIR *tasks = fdopendir(openat(process->folder, "task", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    bool is_found = false;
    for (const struct dirent *task; tasks && !is_found && (task = readdir(tasks));) {
        char path[NAME_MAX + sizeof "/comm"];
        snprintf(path, sizeof path, "%s/comm", task->d_name);
        char *found = read_file_in(dirfd(tasks), path, NULL);
        is_found = found && strncmp(found, name, strlen(name)) == 0;
        free(found);
    }
    if (tasks)
        closedir(tasks);
    return is_found;
}

bool process_signal(const struct process *process, int signal)
{
    if (syscall(SYS_pidfd_send_signal, process->folder, signal, NULL, 0) == 0)
        return true;
    /* Linux before 5.1 lacks that call, and older container runtimes forbid it. */
    return errno != ESRCH && faccessat(process->folder, "stat", F_OK, 0) == 0 &&
           kill(process->pid, signal) == 0;
}
