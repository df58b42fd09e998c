/* What /proc tells of a process. All of it is read through one descriptor of its folder, which
 * never comes to stand for a later process with the same pid. */
#ifndef SUREFOOT_CLI_PROCESS_H
#define SUREFOOT_CLI_PROCESS_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

enum { MOST_GROUPS = 1024 };

struct process {
    pid_t pid;
    int folder;

    pid_t leader;     /* differs from `pid` if that names a thread */
    pid_t pid_inside; /* in its own namespace */
    uid_t uid;        /* the effective ones */
    gid_t gid;
    gid_t groups[MOST_GROUPS];
    size_t group_count;
    char state; /* as ps shows it */
    unsigned threads;
    bool catches_sigquit;

    /* From process_read_maps(). */
    bool has_libjvm, is_openj9, has_agent;
    char counters[2 * NAME_MAX]; /* "hsperfdata_USER/PID" in its /tmp, or "" */
};

/* Those that return false have set errno. Call process_close() whatever process_open() returns. */
bool process_open(struct process *process, pid_t pid);
void process_close(struct process *process);

/* Reads the status again. */
bool process_refresh(struct process *process);
bool process_read_maps(struct process *process);

bool process_is_jvm(const struct process *process);

/* Less than a second old, so that it may yet become a JVM. */
bool process_is_young(const struct process *process);

bool process_is_in_group(const struct process *process, gid_t group);

/* Makes its further groups ours, which takes root. */
bool process_lend_groups(const struct process *process);

bool process_has_thread(const struct process *process, const char *name);
bool process_signal(const struct process *process, int signal);

/* The start of a file, with a NUL after it, to free(); or NULL. It follows no link and waits for no
 * pipe. `size` may be NULL. */
char *read_file_in(int folder, const char *name, size_t *size);

#endif
