#include "cli/own_process.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/files.h"
#include "common/message.h"
#include "common/packet.h"

sigset_t requests_to_end(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    return signals;
}

sigset_t heeded_requests_to_end(void)
{
    sigset_t requests = requests_to_end();
    struct sigaction hang_up;
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler == SIG_IGN)
        sigdelset(&requests, SIGHUP); /* as under nohup */
    return requests;
}

void survive_closed_pipes(void)
{
    signal(SIGPIPE, SIG_IGN);
}

void fill_standard_streams(void)
{
    int fd;
    while ((fd = open("/dev/null", O_RDWR)) >= 0 && fd <= STDERR_FILENO)
        continue;
    close_if_open(&fd);
}

pid_t fork_with_sockets(int ends[2])
{
    pid_t pid = packet_pair(ends) ? fork() : -1;
    if (pid < 0)
        complain("cannot start a process: %s", strerror(errno));
    return pid;
}
