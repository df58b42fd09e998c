/* The native methods of Turns.java. They stop and restart the perf events and POSIX timers of
 * whatever profiler runs in this process, so its caches and tables stay warm. */
#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <jni.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { MOST_THREADS = 1024, MOST_TIMER_IDS = 1 << 16, EMPTY_SIGNAL = SIGPWR };

static struct itimerspec held_timers[MOST_TIMER_IDS];
static int empty_events[MOST_THREADS], empty_event_count;

static void for_each_number_in(const char *path, void (*visit)(int number, long argument),
                               long argument)
{
    DIR *folder = opendir(path);
    if (!folder)
        err(1, "%s", path);
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            visit((int)strtol(entry->d_name, NULL, 10), argument);
    closedir(folder);
}

static void command_if_perf_event(int fd, long command)
{
    uint64_t id;
    if (ioctl(fd, PERF_EVENT_IOC_ID, &id) == 0)
        ioctl(fd, command, 0);
}

static void hold_timer(int id)
{
    struct itimerspec before;
    if (syscall(SYS_timer_settime, id, 0, &(struct itimerspec){0}, &before) == 0 &&
        before.it_interval.tv_nsec)
        held_timers[id] = (struct itimerspec){before.it_interval, before.it_interval};
}

static void release_timer(int id)
{
    if (held_timers[id].it_interval.tv_nsec)
        syscall(SYS_timer_settime, id, 0, &held_timers[id], NULL);
}

static void for_each_timer(void (*visit)(int id))
{
    FILE *list = fopen("/proc/self/timers", "re");
    if (!list)
        err(1, "/proc/self/timers");
    for (char line[128]; fgets(line, sizeof line, list);)
        if (strncmp(line, "ID: ", 4) == 0)
            visit((int)(strtol(line + 4, NULL, 10) % MOST_TIMER_IDS));
    (void)fclose(list);
}

JNIEXPORT void JNICALL Java_Turns_holdTimers(JNIEnv *env, jclass class)
{
    (void)env, (void)class;
    for_each_timer(hold_timer);
    /* A handler that is under way may start its event again. */
    for (int i = 0; i < 2; i++)
        for_each_number_in("/proc/self/fd", command_if_perf_event, PERF_EVENT_IOC_DISABLE);
}

JNIEXPORT void JNICALL Java_Turns_releaseTimers(JNIEnv *env, jclass class)
{
    (void)env, (void)class;
    for_each_timer(release_timer);
    for_each_number_in("/proc/self/fd", command_if_perf_event, PERF_EVENT_IOC_ENABLE);
}

static void do_nothing(int signal)
{
    (void)signal;
}

static void open_empty_event(int tid, long interval_ns)
{
    struct perf_event_attr clock = {.size = sizeof clock,
                                    .type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_CPU_CLOCK,
                                    .sample_period = (uint64_t)interval_ns,
                                    .exclude_kernel = true};
    int fd = (int)syscall(SYS_perf_event_open, &clock, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0 && tid != gettid())
        return; /* the thread has ended */
    if (fd < 0 || empty_event_count == MOST_THREADS ||
        fcntl(fd, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, tid}) ||
        fcntl(fd, F_SETSIG, EMPTY_SIGNAL) || fcntl(fd, F_SETFL, O_ASYNC))
        err(1, "a perf event for the empty handler");
    empty_events[empty_event_count++] = fd;
}

JNIEXPORT void JNICALL Java_Turns_startEmptyHandler(JNIEnv *env, jclass class, jlong interval_ns)
{
    (void)env, (void)class;
    sigaction(EMPTY_SIGNAL, &(struct sigaction){.sa_handler = do_nothing, .sa_flags = SA_RESTART},
              NULL);
    for_each_number_in("/proc/self/task", open_empty_event, interval_ns);
}

JNIEXPORT void JNICALL Java_Turns_stopEmptyHandler(JNIEnv *env, jclass class)
{
    (void)env, (void)class;
    while (empty_event_count > 0)
        close(empty_events[--empty_event_count]);
}
