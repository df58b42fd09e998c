/* The work is the keeper's. This process only stands between it and the user. */
#include "cli/attach.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "cli/keeper.h"
#include "cli/own_process.h"
#include "cli/stacks.h"
#include "cli/target.h"
#include "common/message.h"
#include "common/packet.h"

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
