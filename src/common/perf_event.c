/* An event that excludes the kernel needs no privilege up to perf_event_paranoid=2. Its clock runs
 * on in the kernel; only the signal is left out. */
#include "common/perf_event.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/message.h"

/* Events take at most this fraction of the descriptors that the process may have. */
enum { DESCRIPTOR_SHARE = 8 };

static rlim_t open_events;

static bool descriptors_to_spare(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && open_events < limit.rlim_cur / DESCRIPTOR_SHARE;
}

int perf_event_open(struct perf_event_attr *attributes, enum jfr_event event, pid_t tid,
                    uint64_t period)
{
    attributes->size = sizeof *attributes;
    attributes->type = event_kinds[event].perf_type;
    attributes->config = event_kinds[event].perf_config;
    attributes->sample_period = period;
    return (int)syscall(SYS_perf_event_open, attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static int open_event(enum jfr_event event, pid_t tid, uint64_t period)
{
    struct perf_event_attr attributes = {.disabled = true, .exclude_kernel = event != JFR_SWITCHES};
    return perf_event_open(&attributes, event, tid, period);
}

static bool route_signals(int fd, pid_t tid, int signal)
{
    struct f_owner_ex owner = {F_OWNER_TID, tid};
    return fcntl(fd, F_SETOWN_EX, &owner) == 0 && fcntl(fd, F_SETSIG, signal) == 0 &&
           fcntl(fd, F_SETFL, O_ASYNC) == 0;
}

int perf_event_create(enum jfr_event event, pid_t tid, uint64_t period, pid_t receiver, int signal)
{
    int fd = signal < SIGRTMIN && descriptors_to_spare() ? open_event(event, tid, period) : -1;
    if (fd < 0)
        return -1;
    open_events++;
    if (fd <= PERF_MAX_DESCRIPTOR && route_signals(fd, receiver, signal))
        return fd;
    perf_event_close(fd);
    return -1;
}

void perf_event_start(int fd)
{
    ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
}

void perf_event_stop(int fd)
{
    ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
}

void perf_event_close(int fd)
{
    perf_event_stop(fd); /* a forked child may keep it open */
    close(fd);
    open_events--;
}

void perf_event_set_period(int fd, uint64_t period)
{
    ioctl(fd, PERF_EVENT_IOC_PERIOD, &period);
}

uint64_t perf_event_count(int fd)
{
    uint64_t count;
    return read(fd, &count, sizeof count) == sizeof count ? count : 0;
}

/* `denied` gets those that lack only a permission. */
static unsigned available_among(unsigned events, unsigned *denied)
{
    unsigned available = 0;
    for (enum jfr_event event = JFR_FIRST_COUNTER; event < JFR_EVENT_COUNT; event++) {
        if (!(events & 1U << event))
            continue;
        int fd = open_event(event, 0, event_kinds[event].default_interval);
        if (fd >= 0)
            close(fd);
        available |= fd >= 0 ? 1U << event : 0;
        *denied |= fd < 0 && (errno == EACCES || errno == EPERM) ? 1U << event : 0;
    }
    return available;
}

bool perf_events_check(unsigned events)
{
    unsigned denied = 0;
    unsigned lacking = events & COUNTER_EVENTS & ~available_among(events, &denied);
    if (!lacking)
        return true;
    const char *remedy = !denied ? ""
                         : denied == 1U << JFR_SWITCHES
                             ? " without CAP_PERFMON or a kernel.perf_event_paranoid of 1 or less"
                             : " without CAP_PERFMON or a kernel.perf_event_paranoid of 2 or less";
    return complain("this machine cannot sample %s%s. The perf events that it has: %s",
                    events_listed(lacking).text, remedy,
                    events_listed(available_among(COUNTER_EVENTS, &denied)).text);
}

/* The hooks stay on for a second after the last event is closed. */
void perf_event_warm_up(void)
{
    int fd = open_event(JFR_CPU, 0, 0);
    if (fd >= 0)
        close(fd);
}
