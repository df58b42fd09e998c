#include "crash/watch.h"

#include <errno.h>
#include <linux/memfd.h>
#include <poll.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/control.h"
#include "agent/listener.h"
#include "agent/own_thread.h"
#include "common/files.h"
#include "common/packet.h"
#include "crash/own_memory.h"
#include "crash/report.h"

static int alarm_fd;
static bool has_reported;

/* Returns whether `fd` is readable. A failure comes before everything else. */
static bool wait_for(int fd, int timeout_ms)
{
    struct pollfd sources[] = {{fd, POLLIN, 0}, {alarm_fd, POLLIN, 0}};
    poll(sources, 2, timeout_ms);
    struct failure *failure = failure_take();
    if (failure) {
        own_memory_begin(); /* for good: the recording now points there */
        report_crash(failure);
        listener_withdraw();
        has_reported = true;
        failure_release();
    }
    return sources[0].revents && !has_reported;
}

/* The text goes into a file, so a command that does not read cannot hold us up. */
static void serve_stacks(int connection)
{
    struct packet request;
    packet_receive(connection, &request, 0);
    close_if_open(&request.fd);
    if (surefoot_refusal()) {
        packet_send(connection, PACKET_NOTE, 0, surefoot_refusal(), -1);
        return;
    }
    own_memory_begin();
    int text = (int)syscall(SYS_memfd_create, "surefoot-stacks", MFD_CLOEXEC);
    if (text >= 0 && report_stacks(text))
        packet_send(connection, PACKET_STACKS, 0, NULL, text);
    else
        packet_send(connection, PACKET_STACKS, (uint64_t)errno, NULL, -1);
    close_if_open(&text);
    own_memory_end();
}

static void meet_caller(void)
{
    enum { PAUSE_MS = 10, REQUEST_MS = PATIENCE_MS / 4 }; /* so that the next caller still waits */
    int connection = listener_accept();
    if (connection < 0)
        wait_for(-1, PAUSE_MS); /* if descriptors have run out, the caller is still there */
    else if (wait_for(connection, REQUEST_MS) && packet_next_is(connection, PACKET_STACKS))
        serve_stacks(connection);
    else
        control_take_caller(connection);
    close_if_open(&connection);
}

/* A fault with its signal blocked would end the process at once. */
static void unblock_faults(void)
{
    sigset_t faults;
    sigemptyset(&faults);
    for (size_t i = 0; i < FAULT_SIGNAL_COUNT; i++)
        sigaddset(&faults, fault_signals[i]);
    pthread_sigmask(SIG_UNBLOCK, &faults, NULL);
}

static void run_watch(void)
{
    enum { LOOK_AT_SOCKET_MS = 1000 };
    failure_watch_from_here();
    unblock_faults();
    for (;;)
        if (wait_for(listener_keep_up(), LOOK_AT_SOCKET_MS))
            meet_caller();
}

bool watch_begin(void)
{
    alarm_fd = failure_listen();
    return alarm_fd >= 0 &&
           start_known_thread(&(pthread_t){0}, OWN_WATCH, "surefoot-watch", run_watch);
}
