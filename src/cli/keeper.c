#include "cli/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "cli/envoy.h"
#include "cli/hotspot_attach.h"
#include "cli/input.h"
#include "cli/output_guard.h"
#include "cli/own_process.h"
#include "cli/untrusted.h"
#include "common/agent_options.h"
#include "common/clocks.h"
#include "common/files.h"
#include "common/message.h"
#include "common/packet.h"
#include "common/perf_event.h"
#include "common/series.h"

#define PATIENCE_NS ((uint64_t)PATIENCE_MS * NS_PER_MS)

enum stage { STARTING, RECORDING, NEVER_BEGUN, WHOLE, CUT_SHORT, JVM_DIED };

static struct {
    struct process *jvm;
    const struct options *options;
    struct output output;
    bool is_detached, shows_progress, has_asked_to_stop;
    bool is_file_wanted, is_jvm_exiting;
    int command, agent, supply, signals;
    int recording; /* -1 for a series, unless it is watched */
    uint64_t files;
    enum stage stage;
    int status;                     /* for NEVER_BEGUN */
    uint64_t order_ns;              /* when START was sent */
    uint64_t start_ns, deadline_ns; /* by which the agent has to speak */
} keeper = {.agent = -1, .supply = -1, .recording = -1};

static void erase_progress(void)
{
    if (keeper.shows_progress)
        fputs("\r\033[K", stderr);
    keeper.shows_progress = false;
}

static void show_progress(uint64_t samples)
{
    fprintf(stderr, "\rRecording JVM %d: %" PRIu64 " s", keeper.jvm->pid,
            (clock_ns(CLOCK_MONOTONIC) - keeper.start_ns) / NS_PER_SECOND);
    if (keeper.options->duration_ns)
        fprintf(stderr, " of %g s", (double)keeper.options->duration_ns / NS_PER_SECOND);
    fprintf(stderr, ", %" PRIu64 " samples. Ctrl-C ends it.\033[K", samples);
    keeper.shows_progress = true;
}

/* Whoever reads the command's stderr must see its end when the command ends. */
static void part_with_command(int status)
{
    int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDERR_FILENO);
    close_if_open(&nowhere);
    packet_send(keeper.command, PACKET_DONE, (uint64_t)status, NULL, -1);
    close_if_open(&keeper.command);
    if (keeper.output.name) /* `surefoot stop` may run in another folder */
        keeper.output.name = keeper.output.path;
}

static void ask_to_stop(void)
{
    if (keeper.has_asked_to_stop)
        return;
    keeper.has_asked_to_stop = true;
    packet_send(keeper.agent, PACKET_STOP, 0, NULL, -1);
    if (keeper.stage == RECORDING)
        keeper.deadline_ns = clock_ns(CLOCK_MONOTONIC) + PATIENCE_NS;
}

static bool ends_with_command(void)
{
    return !keeper.is_detached &&
           (!keeper.options->duration_ns || options_are_watched(keeper.options));
}

static void hear_command(void)
{
    struct packet request;
    bool is_alive = packet_receive(keeper.command, &request, 0);
    if (!is_alive)
        part_with_command(EXIT_FAILURE);
    if (is_alive ? request.kind == PACKET_STOP : ends_with_command())
        ask_to_stop();
    else if (is_alive && request.kind == PACKET_DUMP)
        keeper.is_file_wanted = true;
    else if (is_alive && keeper.stage == RECORDING)
        packet_send(keeper.agent, PACKET_STATUS, 0, NULL, -1);
}

static void pass_file_on(void)
{
    packet_send(keeper.command, PACKET_RECORDING, keeper.files, NULL, keeper.recording);
    keeper.is_file_wanted = false;
}

/* The agent asks for a file when it has finished the one before. */
static int open_next_file(void)
{
    if (!options_are_watched(keeper.options))
        return series_open(keeper.output.path, keeper.jvm->pid, ++keeper.files,
                           keeper.options->kept_files);
    if (keeper.recording >= 0 && keeper.is_file_wanted)
        pass_file_on();
    close_if_open(&keeper.recording);
    keeper.files++;
    keeper.recording = memfd_create("surefoot-top", MFD_CLOEXEC);
    return keeper.recording >= 0 ? dup(keeper.recording) : -1;
}

static void supply_file(void)
{
    struct packet request;
    if (!packet_receive(keeper.supply, &request, 0)) {
        close_if_open(&keeper.supply);
        return;
    }
    close_if_open(&request.fd);
    int fd = open_next_file();
    packet_send(keeper.supply, PACKET_NEXT_FILE, fd < 0 ? (uint64_t)errno : 0, NULL, fd);
    close_if_open(&fd);
}

static void give_up(int status)
{
    keeper.stage = keeper.stage == STARTING ? NEVER_BEGUN : CUT_SHORT;
    keeper.status = status;
}

static void note_start(void)
{
    keeper.stage = RECORDING;
    keeper.start_ns = clock_ns(CLOCK_MONOTONIC);
    uint64_t left_ns = keeper.has_asked_to_stop ? 1 : keeper.options->duration_ns;
    keeper.deadline_ns = left_ns ? keeper.start_ns + left_ns + PATIENCE_NS : UINT64_MAX;
    if (!keeper.is_detached)
        return;
    fprintf(stderr, "Recording JVM %d. To end it: surefoot stop %d\n", keeper.jvm->pid,
            keeper.jvm->pid);
    part_with_command(EXIT_SUCCESS);
}

static void hear_answer_to_start(const struct packet *answer)
{
    if (answer->kind == PACKET_RUNNING) {
        complain("JVM %d is being recorded already: end that with 'surefoot stop %d', or copy it "
                 "with 'surefoot dump %d'",
                 keeper.jvm->pid, keeper.jvm->pid, keeper.jvm->pid);
        print_untrusted_lines(stderr, answer->text);
        give_up(EXIT_WRONG_CALL);
    } else if (answer->kind == PACKET_DONE && answer->number == EXIT_SUCCESS) {
        note_start();
    } else {
        give_up(answer->number == EXIT_WRONG_CALL ? EXIT_WRONG_CALL : EXIT_FAILURE);
    }
}

static void hear_agent(void)
{
    struct packet packet;
    bool is_alive = packet_receive(keeper.agent, &packet, 0);
    close_if_open(&packet.fd);
    if (!is_alive && keeper.stage == STARTING) {
        give_up(complain_of_lost_packet(keeper.jvm));
    } else if (!is_alive) {
        keeper.stage = JVM_DIED;
    } else if (packet.kind == PACKET_NOTE) {
        erase_progress();
        print_untrusted_lines(stderr, packet.text);
    } else if (keeper.stage == STARTING) {
        hear_answer_to_start(&packet);
    } else if (packet.kind == PACKET_ENDED) {
        keeper.stage = packet.number ? WHOLE : CUT_SHORT;
        keeper.is_jvm_exiting = *packet.text;
    } else if (packet.kind == PACKET_RUNNING && isatty(STDERR_FILENO)) {
        show_progress(packet.number);
    }
}

static void hear_signal(void)
{
    struct signalfd_siginfo request;
    if (read(keeper.signals, &request, sizeof request) > 0)
        ask_to_stop();
}

/* A forked child can hold the agent's end of the socket open. The agent's last words come first. */
static bool has_jvm_died(void)
{
    bool is_gone = process_refresh(keeper.jvm)
                       ? keeper.jvm->state == 'Z' && keeper.jvm->threads <= 1
                       : errno == ESRCH || errno == ENOENT;
    return is_gone && poll(&(struct pollfd){keeper.agent, POLLIN, 0}, 1, 0) == 0;
}

static void hear_next(void)
{
    static void (*const hearers[])(void) = {hear_command, hear_signal, supply_file, hear_agent};
    struct pollfd sources[] = {{keeper.command, POLLIN, 0},
                               {keeper.signals, POLLIN, 0},
                               {keeper.supply, POLLIN, 0},
                               {keeper.agent, POLLIN, 0}};
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    uint64_t left_ns = keeper.deadline_ns > now ? keeper.deadline_ns - now : 0;
    struct timespec timeout = from_ns(left_ns < NS_PER_SECOND ? left_ns : NS_PER_SECOND);
    if (ppoll(sources, sizeof sources / sizeof *sources, &timeout, NULL) == 0 && left_ns == 0) {
        erase_progress();
        give_up(complain_of_silence(keeper.jvm));
    }
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++)
        if (sources[i].revents)
            hearers[i]();
    if (keeper.stage == RECORDING && has_jvm_died())
        keeper.stage = JVM_DIED;
}

static bool send_start(int fd)
{
    struct options order = *keeper.options;
    if (order.file) /* only to be shown */
        order.file = output_is_recording(&keeper.output) && !options_rotate(&order)
                         ? output_recording_path(&keeper.output)
                         : keeper.output.path;
    char text[sizeof((struct packet *)0)->text] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    if (out)
        options_write_agent(&order, out);
    if (!out || fclose(out) != 0)
        return complain("the options are too long");
    keeper.order_ns = clock_ns(CLOCK_MONOTONIC);
    keeper.deadline_ns = keeper.order_ns + PATIENCE_NS;
    return packet_send(keeper.agent, PACKET_START, ends_with_command(), text, fd) ||
           complain("cannot reach the agent: %s", strerror(errno));
}

static bool order_recording(void)
{
    if (!options_rotate(keeper.options)) {
        keeper.recording = output_open_recording(&keeper.output);
        return keeper.recording >= 0 && send_start(keeper.recording);
    }
    int ends[2];
    if (!packet_pair(ends))
        return complain("cannot make a socket: %s", strerror(errno));
    keeper.supply = ends[0];
    bool is_sent = send_start(ends[1]);
    close(ends[1]);
    return is_sent;
}

static bool write_output(void)
{
    struct output *output = &keeper.output;
    if (keeper.recording < 0) {
        output_announce_series(output);
        return true;
    }
    if (keeper.command >= 0 || (output->name && !output_is_recording(output))) {
        struct profile *profile = load_own_recording(keeper.recording, output);
        bool is_written = profile && output_write(output, profile);
        profile_free(profile);
        if (!is_written && !output_is_recording(output))
            return false;
    }
    return output_finish(output, keeper.stage == WHOLE ? EXIT_SUCCESS : OUTPUT_CUT_SHORT) &&
           !output->draft[0];
}

static void tell_stopper(const char *text)
{
    packet_send(keeper.agent, PACKET_NOTE, 0, text, -1);
}

static int conclude_watch(void)
{
    uint64_t duration_ns = keeper.options->duration_ns;
    bool is_time_up = duration_ns && clock_ns(CLOCK_MONOTONIC) - keeper.order_ns >= duration_ns;
    if (keeper.stage == WHOLE)
        pass_file_on();
    if (keeper.stage == JVM_DIED)
        complain("JVM %d crashed or was killed", keeper.jvm->pid);
    else if (keeper.is_jvm_exiting)
        complain("JVM %d has ended", keeper.jvm->pid);
    else if (keeper.stage == WHOLE && !keeper.has_asked_to_stop && !is_time_up)
        complain("'surefoot stop' has ended the sampling of JVM %d", keeper.jvm->pid);
    int status = keeper.stage == CUT_SHORT ? EXIT_FAILURE : EXIT_SUCCESS;
    packet_send(keeper.agent, PACKET_DONE, (uint64_t)status, NULL, -1);
    return status;
}

static int conclude(void)
{
    erase_progress();
    if (keeper.stage == NEVER_BEGUN) {
        output_discard(&keeper.output);
        return keeper.status;
    }
    if (options_are_watched(keeper.options))
        return conclude_watch();
    if (keeper.stage == JVM_DIED)
        complain("JVM %d crashed or was killed, so the profile may lack its last second",
                 keeper.jvm->pid);
    message_set_listener(tell_stopper);
    int status = write_output() && keeper.stage != CUT_SHORT ? EXIT_SUCCESS : EXIT_FAILURE;
    packet_send(keeper.agent, PACKET_DONE, (uint64_t)status, NULL, -1);
    return status;
}

static int keep(void)
{
    if (!prepare_guarded_output(&keeper.output, keeper.options, keeper.jvm))
        return EXIT_WRONG_CALL;
    int status = reach_agent(keeper.jvm, true, &keeper.agent);
    if (status != EXIT_SUCCESS)
        return status;
    if (!order_recording())
        give_up(EXIT_FAILURE);
    if (chdir("/") != 0) /* so as to keep no file system busy */
        complain("cannot leave the working folder: %s", strerror(errno));
    while (keeper.stage == STARTING || keeper.stage == RECORDING)
        hear_next();
    return conclude();
}

static void keep_recording(struct process *jvm, const struct options *options, bool is_detached,
                           int command)
{
    sigset_t requests = requests_to_end();
    keeper.signals = signalfd(-1, &requests, SFD_NONBLOCK);
    keeper.jvm = jvm;
    keeper.options = options;
    keeper.is_detached = is_detached;
    keeper.command = command;
    part_with_command(keep());
}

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

bool start_keeper(struct keeper_link *link, struct process *jvm, const struct options *options,
                  bool is_detached)
{
    survive_closed_pipes();
    int ends[2];
    link->pid = fork_with_sockets(ends);
    if (link->pid < 0)
        return false;
    if (link->pid == 0) {
        leave_caller(jvm->folder, ends[1]);
        keep_recording(jvm, options, is_detached, ends[1]);
        _exit(EXIT_SUCCESS);
    }
    close(ends[1]);
    link->socket = ends[0];
    if (options_want_perf(options)) /* while the JVM loads the agent */
        perf_event_warm_up();
    return true;
}
