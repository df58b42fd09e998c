/* A perf cpu-clock event for each thread. Its handle is its file descriptor.
 *
 * Only an event that counts kernel time will do. With perf_event_paranoid=2 a user may have one for
 * user time alone, but a profile from it would hide what system calls cost, so CPU timers serve
 * better there.
 *
 * Signals merge while a thread is in the kernel. So the number of samples comes from the thread's
 * CPU clock, and each event keeps the reading of that clock at which its next sample is due. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/clocks.h"
#include "agent/source.h"
#include "common/options.h"

/* Events take at most this fraction of the descriptors that the process may have. */
enum { DESCRIPTOR_SHARE = 8, MAX_DESCRIPTOR = 65535 };

/* Once open, an event is touched only by its own thread's handler. */
struct perf_event {
    atomic_bool is_open;
    bool has_fired;
    uint64_t interval_ns;
    uint64_t due_ns;
};

static struct perf_event events[MAX_DESCRIPTOR + 1];
static rlim_t open_events;

static bool descriptors_to_spare(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && open_events < limit.rlim_cur / DESCRIPTOR_SHARE;
}

static int create_event(pid_t tid, uint64_t period_ns)
{
    struct perf_event_attr attributes = {
        .size = sizeof attributes,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = period_ns,
        .disabled = true,
    };
    int fd = (int)syscall(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd <= MAX_DESCRIPTOR)
        return fd;
    close(fd);
    return -1;
}

static bool route_signals(int fd, pid_t tid, int signal)
{
    struct f_owner_ex owner = {F_OWNER_TID, tid};
    return fcntl(fd, F_SETOWN_EX, &owner) == 0 && fcntl(fd, F_SETSIG, signal) == 0 &&
           fcntl(fd, F_SETFL, O_ASYNC) == 0;
}

static void perf_close(int fd)
{
    events[fd].is_open = false;
    close(fd);
    open_events--;
}

static int perf_open(pid_t tid, const struct pace *pace)
{
    /* The first period repeats for as long as the thread blocks the signal, so it has a floor. */
    uint64_t first_ns = pace->first_ns;
    if (first_ns < SHORTEST_INTERVAL_NS)
        first_ns = SHORTEST_INTERVAL_NS;
    int fd = descriptors_to_spare() ? create_event(tid, first_ns) : -1;
    if (fd < 0)
        return -1;

    open_events++;
    events[fd].has_fired = false;
    events[fd].interval_ns = pace->interval_ns;
    events[fd].due_ns = clock_ns(thread_cpu_clock(tid)) + first_ns;
    events[fd].is_open = true;
    if (route_signals(fd, tid, pace->signal) && ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) == 0)
        return fd;
    perf_close(fd);
    return -1;
}

static bool perf_sent(const siginfo_t *info)
{
    return info->si_code == POLL_IN && (unsigned)info->si_fd <= MAX_DESCRIPTOR &&
           events[info->si_fd].is_open;
}

static void perf_deliver(const siginfo_t *info, void *ucontext,
                         void (*take)(void *ucontext, uint64_t samples))
{
    struct perf_event *event = &events[info->si_fd];
    if (!event->has_fired)
        event->has_fired = ioctl(info->si_fd, PERF_EVENT_IOC_PERIOD, &event->interval_ns) == 0;

    /* perf's clock and the thread's differ a little, so round to the nearest sample. */
    uint64_t start = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    uint64_t rounded = start + event->interval_ns / 2;
    if (rounded < event->due_ns)
        return;
    uint64_t samples = 1 + (rounded - event->due_ns) / event->interval_ns;
    take(ucontext, samples);

    /* Our own time is not the program's. Leaving it out also lets the thread advance when a walk
     * takes longer than the interval. */
    event->due_ns += samples * event->interval_ns + clock_ns(CLOCK_THREAD_CPUTIME_ID) - start;
}

const struct source perf_source = {perf_open, perf_close, perf_sent, perf_deliver};
