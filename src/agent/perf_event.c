/* An event that excludes the kernel needs no privilege up to perf_event_paranoid=2. Its clock runs
 * on in the kernel; only the signal is left out. */
#include "agent/perf_event.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Events take at most this fraction of the descriptors that the process may have. */
enum { DESCRIPTOR_SHARE = 8 };

static rlim_t open_events;

static bool descriptors_to_spare(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && open_events < limit.rlim_cur / DESCRIPTOR_SHARE;
}

int perf_event_open_clock(struct perf_event_attr *attributes, pid_t tid, uint64_t period_ns)
{
    attributes->size = sizeof *attributes;
    attributes->type = PERF_TYPE_SOFTWARE;
    attributes->config = PERF_COUNT_SW_CPU_CLOCK;
    attributes->sample_period = period_ns;
    return (int)syscall(SYS_perf_event_open, attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static int open_event(pid_t tid, uint64_t period_ns)
{
    struct perf_event_attr attributes = {.disabled = true, .exclude_kernel = true};
    return perf_event_open_clock(&attributes, tid, period_ns);
}

static bool route_signals(int fd, pid_t tid, int signal)
{
    struct f_owner_ex owner = {F_OWNER_TID, tid};
    return fcntl(fd, F_SETOWN_EX, &owner) == 0 && fcntl(fd, F_SETSIG, signal) == 0 &&
           fcntl(fd, F_SETFL, O_ASYNC) == 0;
}

int perf_event_create(pid_t tid, int signal, uint64_t period_ns)
{
    int fd = signal < SIGRTMIN && descriptors_to_spare() ? open_event(tid, period_ns) : -1;
    if (fd < 0)
        return -1;
    open_events++;
    if (fd <= PERF_MAX_DESCRIPTOR && route_signals(fd, tid, signal))
        return fd;
    perf_event_close(fd);
    return -1;
}

void perf_event_start(int fd)
{
    ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
}

void perf_event_close(int fd)
{
    ioctl(fd, PERF_EVENT_IOC_DISABLE, 0); /* a forked child may keep it open */
    close(fd);
    open_events--;
}

void perf_event_set_period(int fd, uint64_t period_ns)
{
    ioctl(fd, PERF_EVENT_IOC_PERIOD, &period_ns);
}

/* The hooks stay on for a second after the last event is closed. */
void perf_event_warm_up(void)
{
    int fd = open_event(0, 0);
    if (fd >= 0)
        close(fd);
}
