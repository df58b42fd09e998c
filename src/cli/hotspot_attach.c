/* A JVM takes requests on the socket /tmp/.java_pidN. It makes that when it gets SIGQUIT while the
 * file /tmp/.attach_pidN exists. The same signal ends a process that does not catch it, and makes a
 * JVM that takes no requests print its threads, so it is sent only when all else has been checked.
 */
#include "cli/hotspot_attach.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/jvm_counters.h"
#include "cli/launch_line.h"
#include "cli/untrusted.h"
#include "common/files.h"
#include "common/message.h"
#include "common/packet.h"

int complain_of_silence(struct process *jvm)
{
    if (!process_refresh(jvm))
        complain("JVM %d has ended", jvm->pid);
    else if (jvm->state == 'T')
        complain("JVM %d is stopped: resume it with 'kill -CONT %d'", jvm->pid, jvm->pid);
    else
        complain("JVM %d has not answered in %d s: it may be hung or in a long pause, so try again",
                 jvm->pid, PATIENCE_SECONDS);
    return EXIT_FAILURE;
}

static int connect_to_listener(const struct premises *premises)
{
    char name[32];
    snprintf(name, sizeof name, ".java_pid%d", premises->jvm->pid_inside);
    return premises_connect(premises, name, SOCK_STREAM);
}

/* Under -Xrs the JVM makes its socket at once, and leaves SIGQUIT to whoever wants it. */
static bool leaves_signals_alone(const struct process *jvm)
{
    return was_launched_with(jvm, "-Xrs", "-XX:-ReduceSignalUsage") ||
           was_launched_with(jvm, "-XX:+ReduceSignalUsage", "-XX:-ReduceSignalUsage");
}

static bool has_started(const struct process *jvm, struct jvm_counters counters)
{
    if (counters.are_published)
        return counters.has_started;
    return !process_is_young(jvm) &&
           (process_has_thread(jvm, "Signal Dispatch") ||
            process_has_thread(jvm, "Attach Listener") || leaves_signals_alone(jvm));
}

static bool is_attach_disabled(const struct process *jvm, struct jvm_counters counters)
{
    return counters.are_published ? counters.is_attach_disabled
                                  : was_launched_with(jvm, "-XX:+DisableAttachMechanism",
                                                      "-XX:-DisableAttachMechanism");
}

static bool takes_requests(const struct premises *premises)
{
    enum { START_MS = 3000 };
    struct process *jvm = premises->jvm;
    struct jvm_counters counters = read_jvm_counters(premises);
    while (!has_started(jvm, counters)) {
        if (!premises_wait(premises, START_MS))
            return complain("JVM %d has not finished starting: try again when it has", jvm->pid);
        process_read_maps(jvm);
        counters = read_jvm_counters(premises);
    }
    return !is_attach_disabled(jvm, counters) ||
           complain("JVM %d has attach disabled: start it without -XX:+DisableAttachMechanism, or "
                    "with 'surefoot record -- java ...'",
                    jvm->pid);
}

/* This shows -Xrs wherever that came from, in a JVM that names its threads. */
static bool lacks_signal_dispatcher(const struct premises *premises)
{
    enum { NAMING_MS = 1000 }; /* a thread takes its name only when it first runs */
    const struct process *jvm = premises->jvm;
    while (process_has_thread(jvm, "VM Thread") && !process_has_thread(jvm, "Signal Dispatch"))
        if (!premises_wait(premises, NAMING_MS))
            return true;
    return false;
}

static int wake_listener(const struct premises *premises, int *connection)
{
    struct process *jvm = premises->jvm;
    char trigger[32];
    snprintf(trigger, sizeof trigger, ".attach_pid%d", jvm->pid_inside);
    unlinkat(premises->tmp, trigger, 0); /* one that is left over may have the wrong owner */
    if (mknodat(premises->tmp, trigger, S_IFREG | S_IRUSR | S_IWUSR, 0) != 0) {
        complain("JVM %d needs to write in its /tmp for an attach: %s. Give it a writable /tmp, "
                 "such as a tmpfs, or start it with -agentpath",
                 jvm->pid, strerror(errno));
        return EXIT_WRONG_CALL;
    }
    int status = EXIT_WRONG_CALL;
    if (lacks_signal_dispatcher(premises) || !process_refresh(jvm) || !jvm->catches_sigquit ||
        leaves_signals_alone(jvm)) {
        complain(
            "JVM %d does not handle SIGQUIT, as under -Xrs, and its socket /tmp/.java_pid%d is "
            "missing: start it again, without -Xrs",
            jvm->pid, jvm->pid_inside);
    } else if (!process_signal(jvm, SIGQUIT)) {
        complain("no permission to signal JVM %d: %s", jvm->pid, strerror(errno));
    } else {
        while (*connection < 0 && premises_wait(premises, PATIENCE_MS))
            *connection = connect_to_listener(premises);
        status = *connection >= 0 ? EXIT_SUCCESS : complain_of_silence(jvm);
    }
    unlinkat(premises->tmp, trigger, 0);
    return status;
}

/* A request is a version, a command and three arguments, each with its NUL. */
static bool ask_to_load(const struct premises *premises, int connection, const char *path,
                        char *reply, size_t room)
{
    char request[PATH_MAX + 32];
    int length = snprintf(request, sizeof request, "1%cload%c%s%ctrue%c", 0, 0, path, 0, 0) + 1;
    size_t used = 0;
    ssize_t got = send(connection, request, (size_t)length, MSG_NOSIGNAL);
    while (got > 0) {
        if (poll(&(struct pollfd){connection, POLLIN, 0}, 1, premises_time_left_ms(premises)) <= 0)
            return false;
        got = read(connection, reply + used, room - 1 - used);
        used += got > 0 ? (size_t)got : 0;
    }
    reply[used] = '\0';
    return used > 0;
}

/* The first line is the JVM's result. The second is the agent's, from JDK 9 on with a label, or the
 * reason why there is none. */
static int judge_reply(const struct process *jvm, char *reply)
{
    static const char label[] = "return code: ";
    char *rest;
    long result = strtol(reply, &rest, 10);
    rest += strspn(rest, "\n");
    const char *number = strncmp(rest, label, strlen(label)) == 0 ? rest + strlen(label) : rest;
    char *end;
    long code = strtol(number, &end, 10);
    bool has_run = result == 0 && end > number;
    if (has_run && code == 0)
        return EXIT_SUCCESS;
    if (has_run && code > 0) {
        complain("the agent cannot make its socket in the /tmp of JVM %d: %s. Give the JVM a "
                 "writable /tmp",
                 jvm->pid, strerror((int)code));
    } else if (strstr(rest, "EnableDynamicAgentLoading")) {
        complain("JVM %d loads no agents while it runs: start it with "
                 "-XX:+EnableDynamicAgentLoading, or with 'surefoot record -- java ...'",
                 jvm->pid);
    } else {
        complain(
            "JVM %d cannot load the agent, which needs the same kind of CPU and a glibc as new "
            "as the one it was built with: build Surefoot on the JVM's system",
            jvm->pid);
        print_untrusted_lines(stderr, rest);
    }
    return EXIT_WRONG_CALL;
}

static int load_from(const struct premises *premises, const char *path)
{
    int connection = connect_to_listener(premises);
    int status = connection >= 0 ? EXIT_SUCCESS : wake_listener(premises, &connection);
    char reply[1024];
    if (status == EXIT_SUCCESS)
        status = ask_to_load(premises, connection, path, reply, sizeof reply)
                     ? judge_reply(premises->jvm, reply)
                     : complain_of_silence(premises->jvm);
    close_if_open(&connection);
    return status;
}

int hotspot_load_agent(const struct premises *premises, struct agent_file *agent)
{
    if (!takes_requests(premises) || !agent_file_place(agent, premises))
        return EXIT_WRONG_CALL;
    int status = premises->jvm->has_agent ? EXIT_SUCCESS : load_from(premises, agent->path);
    agent_file_remove_copy(agent);
    return status;
}
