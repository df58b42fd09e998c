#include "cli/remote.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/envoy.h"
#include "cli/input.h"
#include "cli/output_guard.h"
#include "cli/own_process.h"
#include "cli/target.h"
#include "cli/untrusted.h"
#include "common/files.h"
#include "common/message.h"
#include "common/packet.h"

/* Sends a request and takes the first answer, which is IDLE too if the JVM lacks the agent. */
static int ask(struct process *jvm, enum packet_kind kind, const char *text, int *agent,
               struct packet *answer)
{
    int status = reach_agent(jvm, false, agent);
    *answer = (struct packet){.kind = PACKET_IDLE, .fd = -1};
    if (status != EXIT_SUCCESS || *agent < 0)
        return status;
    bool is_answered =
        packet_send(*agent, kind, 0, text, -1) && packet_receive(*agent, answer, PATIENCE_MS);
    return is_answered ? EXIT_SUCCESS : complain_of_lost_packet(jvm);
}

int show_status(const struct options *options, const char *target)
{
    (void)options;
    struct process jvm;
    struct packet answer;
    int agent;
    int status = target_find(&jvm, target) ? ask(&jvm, PACKET_STATUS, NULL, &agent, &answer)
                                           : EXIT_WRONG_CALL;
    if (status != EXIT_SUCCESS)
        return status;
    printf("JVM %d is %sbeing recorded\n", jvm.pid, answer.kind == PACKET_RUNNING ? "" : "not ");
    if (answer.kind == PACKET_RUNNING)
        print_untrusted_lines(stdout, answer.text);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

struct handover {
    int fd; /* -1 if the agent has sent no recording */
    uint64_t length;
    char *notes;
};

/* Reads the answers up to DONE, beginning with `packet`. Returns the exit status. */
static int hear_out(struct process *jvm, int agent, struct packet *packet,
                    struct handover *handover)
{
    enum { MOST_PACKETS = 64, WRITING_MS = 30 * PATIENCE_MS }; /* a long recording takes its time */
    size_t size;
    FILE *notes = open_memstream(&handover->notes, &size);
    bool is_heard = true;
    for (int i = 0; is_heard && packet->kind != PACKET_DONE && i < MOST_PACKETS; i++) {
        if (packet->kind == PACKET_NOTE)
            print_untrusted_lines(notes ? notes : stderr, packet->text);
        if (packet->kind == PACKET_RECORDING && handover->fd < 0) {
            handover->fd = packet->fd;
            handover->length = packet->number;
        }
        is_heard = packet_receive(agent, packet, WRITING_MS);
    }
    int status = is_heard ? EXIT_FAILURE : complain_of_lost_packet(jvm);
    if (notes)
        fclose(notes);
    bool is_done = is_heard && packet->kind == PACKET_DONE && packet->number <= EXIT_WRONG_CALL;
    return is_done ? (int)packet->number : status;
}

static bool report_on(int fd, struct output *output)
{
    struct profile *profile = fd >= 0 ? load_own_recording(fd, output) : NULL;
    bool is_written = profile && output_write(output, profile) && output_finish(output, 0);
    if (fd >= 0 && !profile)
        output_discard(output);
    profile_free(profile);
    return is_written;
}

static int write_output(struct output *output, const struct handover *handover, bool is_finished)
{
    struct stat recording;
    if (fstat(handover->fd, &recording) != 0 || !S_ISREG(recording.st_mode)) {
        complain("the agent has sent no recording");
        return EXIT_FAILURE;
    }
    bool is_same = output->name && is_file_at(handover->fd, output->path);
    if (is_same && !is_finished) {
        complain("'%s' is the recording itself: give -o another name", output->name);
        return EXIT_WRONG_CALL;
    }
    if (is_same)
        output->name = NULL;
    bool needs_copy = !is_finished || output_is_recording(output);
    int fd = needs_copy ? output_open_copy(output, handover->fd, handover->length) : handover->fd;
    return report_on(fd, output) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int fetch(const struct options *options, const char *target, enum packet_kind request)
{
    struct process jvm;
    struct output output;
    if (!target_find(&jvm, target) || !prepare_guarded_output(&output, options, &jvm))
        return EXIT_WRONG_CALL;
    survive_closed_pipes();
    struct packet answer;
    int agent;
    int status = ask(&jvm, request, output.name, &agent, &answer);
    if (status != EXIT_SUCCESS)
        return status;
    if (answer.kind == PACKET_IDLE) {
        complain("JVM %d is not being recorded: begin with 'surefoot start %d'", jvm.pid, jvm.pid);
        return EXIT_WRONG_CALL;
    }
    struct handover handover = {.fd = -1};
    status = hear_out(&jvm, agent, &answer, &handover);
    bool expects_recording = status == EXIT_SUCCESS && (output.name || request == PACKET_DUMP);
    int own_status = handover.fd >= 0 || expects_recording
                         ? write_output(&output, &handover, request == PACKET_STOP)
                         : EXIT_SUCCESS;
    fputs(handover.notes ? handover.notes : "", stderr); /* where the profile is comes last */
    free(handover.notes);
    return status != EXIT_SUCCESS ? status : own_status;
}

int dump_recording(const struct options *options, const char *target)
{
    return fetch(options, target, PACKET_DUMP);
}

int stop_recording(const struct options *options, const char *target)
{
    return fetch(options, target, PACKET_STOP);
}
