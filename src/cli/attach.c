/* The work is the keeper's. This process only stands between it and the user. */
#include "cli/attach.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "cli/child.h"
#include "cli/keeper.h"
#include "cli/pipes.h"
#include "cli/stacks.h"
#include "cli/target.h"
#include "common/files.h"
#include "common/message.h"
#include "common/packet.h"
#include "common/perf_event.h"

/* A process that lives for weeks must not hold a pipe or a lock of whoever ran the command. */
static void leave_caller(int kept, int also_kept)
{
    int low = kept < also_kept ? kept : also_kept;
    int high = kept < also_kept ? also_kept : kept;
    setsid();
    int nowhere = open("/dev/null", O_RDWR);
    dup2(nowhere, STDIN_FILENO);
    dup2(nowhere, STDOUT_FILENO);
    for (int fd = STDERR_FILENO + 1; fd < high; fd++)
        if (fd != low)
            close(fd);
    closefrom(high + 1);
}

static int wait_for_keeper(int keeper, const sigset_t *requests, bool shows_progress)
{
    enum { PROGRESS_MS = 250 };
    struct pollfd sources[] = {{keeper, POLLIN, 0}, {signalfd(-1, requests, 0), POLLIN, 0}};
    struct signalfd_siginfo request;
    while (!sources[0].revents) {
        if (poll(sources, 2, shows_progress ? PROGRESS_MS : -1) == 0)
            packet_send(keeper, PACKET_STATUS, 0, NULL, -1);
        else if (sources[1].revents && read(sources[1].fd, &request, sizeof request) > 0)
            packet_send(keeper, PACKET_STOP, 0, NULL, -1);
    }
    struct packet result;
    if (packet_receive(keeper, &result, 0))
        return (int)result.number;
    complain("the process that was to write the profile has been killed");
    return EXIT_FAILURE;
}

void fill_standard_streams(void)
{
    int fd;
    while ((fd = open("/dev/null", O_RDWR)) >= 0 && fd <= STDERR_FILENO)
        continue;
    close_if_open(&fd);
}

sigset_t heeded_requests_to_end(void)
{
    sigset_t requests = requests_to_end();
    struct sigaction hang_up;
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler == SIG_IGN)
        sigdelset(&requests, SIGHUP); /* as under nohup */
    return requests;
}

bool start_keeper(struct keeper_link *keeper, struct process *jvm, const struct options *options,
                  bool is_detached)
{
    survive_closed_pipes();
    int ends[2];
    keeper->pid = fork_with_sockets(ends);
    if (keeper->pid < 0)
        return false;
    if (keeper->pid == 0) {
        leave_caller(jvm->folder, ends[1]);
        keep_recording(jvm, options, is_detached, ends[1]);
        _exit(EXIT_SUCCESS);
    }
    close(ends[1]);
    keeper->socket = ends[0];
    if (options_want_perf(options)) /* while the JVM loads the agent */
        perf_event_warm_up();
    return true;
}

static int run_keeper(const struct options *options, const char *target, bool is_detached)
{
    struct process jvm;
    struct keeper_link keeper;
    fill_standard_streams();
    if (!options_check(options) || !target_find(&jvm, target))
        return EXIT_WRONG_CALL;
    sigset_t requests = heeded_requests_to_end();
    sigprocmask(SIG_BLOCK, &requests, NULL);
    if (!start_keeper(&keeper, &jvm, options, is_detached))
        return EXIT_FAILURE;
    return wait_for_keeper(keeper.socket, &requests, !is_detached && isatty(STDERR_FILENO));
}

int record_running_jvm(const struct options *options, const char *target)
{
    return run_keeper(options, target, false);
}

int start_recording(const struct options *options, const char *target)
{
    if (options_are_crash_alone(options))
        return start_crash_reports(target);
    if (!options->duration_ns || options->file)
        return run_keeper(options, target, true);
    complain("start with a duration needs -o FILE, or nobody would get the profile");
    return EXIT_WRONG_CALL;
}
