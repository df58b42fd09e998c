/* One thread serves the commands, one at a time. It alone closes connections, so it can poll them
 * without `lock`, which guards all else. VMDeath takes that lock too, so whoever holds it and finds
 * the JVM alive may call into the JVM. */
#include "agent/control.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/description.h"
#include "agent/host.h"
#include "agent/own_recording.h"
#include "agent/own_thread.h"
#include "common/agent_options.h"
#include "common/clocks.h"
#include "common/files.h"
#include "common/message.h"
#include "common/packet.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_shut_down;
static int end_alarm = -1;
static int queue[2]; /* of callers, from its second socket to its first */

static enum { NOBODY, AGENT, COMMAND } owner;
static int untold_failure; /* the errno that cut the last recording short, until Java hears of it */
static int recording = -1; /* the file of the running recording; for a series, see `supply` */

/* A recording that a command has started. */
static struct packet order; /* the options point into it */
static struct options ordered;
static int supply = -1;

/* The connections that hear our messages. The keeper may die before its recording ends. */
static int keeper = -1, caller = -1;

static void pass_message_on(const char *text)
{
    packet_send(caller >= 0 ? caller : keeper, PACKET_NOTE, 0, text, -1);
}

static void replace_connection(int *place, int connection)
{
    message_set_listener(NULL);
    *place = connection;
    message_set_listener(pass_message_on);
}

static void hang_up(int *place)
{
    int connection = *place;
    replace_connection(place, -1);
    close_if_open(&connection);
}

static void answer(int connection, enum packet_kind kind, uint64_t number)
{
    packet_send(connection, kind, number, NULL, -1);
}

/* A caller's mistake is no news for the JVM's stderr. */
static void refuse(const char *text)
{
    packet_send(caller, PACKET_NOTE, 0, text, -1);
    answer(caller, PACKET_DONE, EXIT_WRONG_CALL);
}

static int start(struct session_request request)
{
    request.end_alarm = end_alarm;
    untold_failure = 0;
    int status = host_start_session(request);
    recording = request.fd;
    return status;
}

static void hand_over(int fd, uint64_t length)
{
    packet_send(caller, PACKET_RECORDING, length, NULL, fd);
}

/* Returns whether all went well, as far as the agent can tell. */
static bool finish(bool caller_wants_recording)
{
    bool is_well = host_stop_session(is_shut_down);
    untold_failure = session_status().failure;
    struct stat file;
    if (caller_wants_recording && fstat(recording, &file) == 0)
        hand_over(recording, (uint64_t)file.st_size);
    if (owner == AGENT) {
        is_well = own_recording_finish(is_well, is_shut_down) && is_well;
    } else {
        close_if_open(&recording);
        close_if_open(&supply);
        packet_send(keeper, PACKET_ENDED, is_well, is_shut_down ? "exit" : NULL, -1);
    }
    owner = NOBODY;
    return is_well;
}

static void tell_status(int connection)
{
    if (owner == NOBODY) {
        answer(connection, PACKET_IDLE, 0);
        return;
    }
    struct session_status status = session_status();
    char *text = describe_session(&status);
    packet_send(connection, PACKET_RUNNING, status.samples, text, -1);
    free(text);
}

static int ask_for_file(uint64_t number)
{
    struct packet reply;
    if (!packet_send(supply, PACKET_NEXT_FILE, number, NULL, -1) ||
        !packet_receive(supply, &reply, PATIENCE_MS))
        return -1;
    errno = reply.number ? (int)reply.number : EMFILE;
    return reply.fd;
}

static int start_as_ordered(void)
{
    ordered = default_options;
    if (!options_parse_agent(&ordered, order.text) ||
        (!options_are_watched(&ordered) && !options_check(&ordered)))
        return EXIT_WRONG_CALL;
    if (order.fd < 0) {
        complain("the JVM has no file descriptor to spare: raise its limit with prlimit --nofile");
        return EXIT_FAILURE;
    }
    bool rotates = options_rotate(&ordered);
    supply = rotates ? order.fd : -1;
    return start((struct session_request){
        .options = &ordered, .fd = rotates ? -1 : order.fd, .open_next = ask_for_file});
}

static void serve_start(struct packet *request)
{
    order = *request;
    int status = start_as_ordered();
    bool is_heard = packet_send(caller, PACKET_DONE, (uint64_t)status, NULL, -1);
    if (status != EXIT_SUCCESS) {
        recording = supply = -1;
        return;
    }
    request->fd = -1;
    owner = COMMAND;
    hang_up(&keeper);
    replace_connection(&keeper, caller);
    replace_connection(&caller, -1);
    if (!is_heard) /* the JVM was paused for so long that the command has given up */
        finish(false);
}

static bool fits(const char *file)
{
    struct options wanted = *session_status().options;
    wanted.file = *file ? file : NULL;
    return options_fit_file(&wanted);
}

/* Whether the caller can make `file` of the recording. */
static bool can_become(const char *file)
{
    if (fits(file))
        return true;
    refuse("surefoot: a .collapsed file holds one event: give -o a .jfr file, and then use "
           "'surefoot report -e EVENT'");
    return false;
}

static void serve_dump(const char *file)
{
    if (!can_become(file))
        return;
    bool is_dumped =
        session_dump(hand_over) || (finish(true) && complain("the recording has ended"));
    answer(caller, PACKET_DONE, is_dumped ? EXIT_SUCCESS : EXIT_FAILURE);
}

/* The keeper may take long, and the JVM must be able to end meanwhile. */
static void pass_on_keepers_words(void)
{
    struct packet word = {.kind = PACKET_NOTE};
    struct pollfd ends[] = {{keeper, POLLIN, 0}, {caller, 0, 0}};
    pthread_mutex_unlock(&lock);
    while (word.kind != PACKET_DONE && poll(ends, 2, -1) > 0 && packet_receive(keeper, &word, 0)) {
        close_if_open(&word.fd);
        if (word.kind == PACKET_NOTE || word.kind == PACKET_DONE)
            packet_send(caller, word.kind, word.number, word.text, -1);
    }
    pthread_mutex_lock(&lock);
}

static void serve_stop(const char *file)
{
    const struct options *options = session_status().options;
    bool has_keeper = owner == COMMAND && keeper >= 0;
    bool is_orphan = owner == COMMAND && !has_keeper && options->file;
    if (*file && options_rotate(options)) {
        refuse("surefoot: this recording is a series of files: stop it without -o");
    } else if (is_orphan && !*file && !options_file_ends_with(options, ".jfr")) {
        refuse("surefoot: the process that was to write the profile is gone: stop with -o FILE");
    } else if (can_become(file)) {
        bool is_well = finish(true);
        if (is_orphan && options_file_ends_with(&ordered, ".jfr") && !options_rotate(&ordered))
            announce("Wrote %s", ordered.file);
        if (has_keeper)
            pass_on_keepers_words();
        else
            answer(caller, PACKET_DONE, is_well ? EXIT_SUCCESS : EXIT_FAILURE);
    }
}

static void finish_if_ended(void)
{
    if (owner != NOBODY && session_status().has_ended)
        finish(false);
}

static void serve(struct packet *request)
{
    if (request->kind == PACKET_START && owner == NOBODY)
        serve_start(request);
    else if (request->kind == PACKET_DUMP && owner != NOBODY)
        serve_dump(request->text);
    else if (request->kind == PACKET_STOP && owner != NOBODY)
        serve_stop(request->text);
    else
        tell_status(caller);
}

static void serve_next_caller(void)
{
    struct packet request;
    int connection = packet_receive(queue[0], &request, 0) ? request.fd : -1;
    if (connection < 0)
        return;
    bool is_understood = packet_receive(connection, &request, PATIENCE_MS);
    if (!is_understood && errno == EPROTO)
        answer(connection, PACKET_DONE, EXIT_WRONG_CALL); /* which shows it our version */
    pthread_mutex_lock(&lock);
    finish_if_ended();
    replace_connection(&caller, connection);
    if (is_understood && !is_shut_down)
        serve(&request);
    close_if_open(&request.fd);
    hang_up(&caller);
    pthread_mutex_unlock(&lock);
}

static void serve_keeper(void)
{
    struct packet request;
    bool is_alive = packet_receive(keeper, &request, 0);
    close_if_open(&request.fd);
    pthread_mutex_lock(&lock);
    if (owner == COMMAND && (is_alive ? request.kind == PACKET_STOP : order.number != 0))
        finish(false);
    else if (owner == COMMAND && is_alive)
        tell_status(keeper);
    if (!is_alive)
        hang_up(&keeper);
    pthread_mutex_unlock(&lock);
}

static void tidy_up(void)
{
    pthread_mutex_lock(&lock);
    eventfd_read(end_alarm, &(eventfd_t){0});
    finish_if_ended();
    if (owner != COMMAND)
        hang_up(&keeper);
    pthread_mutex_unlock(&lock);
}

static void run_control(void)
{
    for (;;) {
        tidy_up();
        struct pollfd sources[] = {
            {keeper, POLLIN, 0}, {queue[0], POLLIN, 0}, {end_alarm, POLLIN, 0}};
        poll(sources, sizeof sources / sizeof *sources, -1);
        if (sources[0].revents)
            serve_keeper();
        else if (sources[1].revents)
            serve_next_caller();
    }
}

bool control_begin(void)
{
    end_alarm = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return end_alarm >= 0 && packet_pair(queue) &&
           start_known_thread(&(pthread_t){0}, OWN_CONTROL, "surefoot-listen", run_control);
}

void control_take_caller(int connection)
{
    packet_send(queue[1], PACKET_CALLER, 0, NULL, connection);
}

static int start_prepared(void)
{
    struct session_request request = {0};
    if (!own_recording_open(&request))
        return EXIT_FAILURE;
    int status = start(request);
    if (status == EXIT_SUCCESS)
        owner = AGENT;
    else
        own_recording_discard();
    return status;
}

static bool is_free(void)
{
    finish_if_ended();
    return (!is_shut_down || complain("the JVM is ending")) &&
           (owner == NOBODY || complain("this JVM is being recorded already: use 'surefoot stop'"));
}

bool control_start_prepared(void)
{
    pthread_mutex_lock(&lock);
    bool has_started = is_free() && start_prepared() == EXIT_SUCCESS;
    pthread_mutex_unlock(&lock);
    return has_started;
}

static int start_own(const char *option_text)
{
    enum own_plan plan = own_recording_prepare(option_text);
    return plan == OWN_RECORDING       ? start_prepared()
           : plan == OWN_CRASH_REPORTS ? EXIT_SUCCESS
                                       : EXIT_WRONG_CALL;
}

int control_start_own(const char *option_text)
{
    pthread_mutex_lock(&lock);
    int status = is_free() ? start_own(option_text) : EXIT_FAILURE;
    pthread_mutex_unlock(&lock);
    return status;
}

static struct {
    int fd;
    uint64_t length;
} sealed;

static void keep_sealed(int fd, uint64_t length)
{
    sealed.fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    sealed.length = length;
}

static int dump(const char *file)
{
    if (!fits(file)) {
        complain("a .collapsed file holds one event: dump to a .jfr file");
        return EXIT_WRONG_CALL;
    }
    if (!session_dump(keep_sealed) || sealed.fd < 0) {
        complain("the recording cannot be copied: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    int status = own_recording_copy(sealed.fd, sealed.length, file);
    close(sealed.fd);
    return status;
}

int control_dump(const char *file)
{
    pthread_mutex_lock(&lock);
    finish_if_ended();
    int status =
        owner != NOBODY || complain("this JVM is not being recorded") ? dump(file) : EXIT_FAILURE;
    pthread_mutex_unlock(&lock);
    return status;
}

int control_stop(void)
{
    pthread_mutex_lock(&lock);
    bool is_well = owner == NOBODY || finish(false);
    if (untold_failure)
        is_well = complain("the recording was cut short, because its file could not be written: %s",
                           strerror(untold_failure));
    untold_failure = 0;
    pthread_mutex_unlock(&lock);
    return is_well ? EXIT_SUCCESS : EXIT_FAILURE;
}

bool control_is_recording(void)
{
    pthread_mutex_lock(&lock);
    finish_if_ended();
    bool is_recording = owner != NOBODY;
    pthread_mutex_unlock(&lock);
    return is_recording;
}

static void shut_down_and_unlock(void)
{
    is_shut_down = true;
    if (owner != NOBODY)
        finish(false);
    pthread_mutex_unlock(&lock);
}

void control_shut_down(void)
{
    pthread_mutex_lock(&lock);
    shut_down_and_unlock();
}

void control_shut_down_soon(void)
{
    struct timespec limit = from_ns(clock_ns(CLOCK_REALTIME) + NS_PER_SECOND);
    if (pthread_mutex_timedlock(&lock, &limit) == 0)
        shut_down_and_unlock();
}
