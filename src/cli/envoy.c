/* All that touches the JVM or its files is done by a child, the envoy, which has the JVM's ids and
 * no more. So root cannot be led to do what the JVM's user could not, and a file system that hangs
 * holds up only a process that we can kill. */
#include "cli/envoy.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/hotspot_attach.h"
#include "cli/own_process.h"
#include "common/clocks.h"
#include "common/message.h"
#include "common/packet.h"

struct errand {
    struct premises premises;
    struct socket_name socket;
    struct agent_file agent;
    int turn; /* a file that only those who may attach can open, and so lock */
    bool may_load;
};

static bool take_ids_of(const struct process *jvm)
{
    if (geteuid() != 0 || (jvm->uid == 0 && jvm->gid == getegid()))
        return true;
    return (process_lend_groups(jvm) && setresgid(jvm->gid, jvm->gid, jvm->gid) == 0 &&
            setresuid(jvm->uid, jvm->uid, jvm->uid) == 0 && prctl(PR_SET_DUMPABLE, 0) == 0) ||
           complain("no permission to act as user %u: %s. Run surefoot as that user", jvm->uid,
                    strerror(errno));
}

static bool enter(struct errand *errand)
{
    struct premises *premises = &errand->premises;
    const struct process *jvm = premises->jvm;
    struct stat namespace;
    premises->root = openat(jvm->folder, "root", O_PATH | O_DIRECTORY);
    premises->cwd = openat(jvm->folder, "cwd", O_PATH | O_DIRECTORY);
    errand->turn = openat(jvm->folder, "auxv", O_RDONLY);
    if (premises->root < 0 || errand->turn < 0 ||
        fstatat(jvm->folder, "ns/pid", &namespace, 0) != 0)
        return complain("cannot look into JVM %d: %s", jvm->pid, strerror(errno));
    errand->socket = control_socket_name(namespace.st_ino, jvm->pid_inside);
    if ((errand->may_load && !agent_file_open(&errand->agent)) || !take_ids_of(jvm))
        return false;
    premises->tmp = premises_open_folder(premises, "/tmp");
    return true;
}

static int connect_to_agent(const struct errand *errand)
{
    return premises_connect(&errand->premises, errand->socket.text, SOCK_SEQPACKET);
}

/* The agent makes its socket when the JVM has started, and again within a second of its removal. */
static int wait_for_agent(const struct errand *errand, int *connection)
{
    enum { LONGER_MS = 3000 };
    const struct premises *premises = &errand->premises;
    int limit_ms = PATIENCE_MS - premises_time_left_ms(premises) + LONGER_MS;
    while ((*connection = connect_to_agent(errand)) < 0 && premises_wait(premises, limit_ms))
        continue;
    if (*connection >= 0)
        return EXIT_SUCCESS;
    if (!process_refresh(premises->jvm))
        return complain_of_silence(premises->jvm);
    complain("the agent in JVM %d has no socket /tmp/%s: wait until the JVM has started, or give "
             "it a writable /tmp",
             premises->jvm->pid, errand->socket.text);
    return EXIT_WRONG_CALL;
}

/* Two commands that both found no agent would each load a copy. */
static int load_in_turn(struct errand *errand, int *connection)
{
    const struct premises *premises = &errand->premises;
    while (flock(errand->turn, LOCK_EX | LOCK_NB) != 0)
        if (!premises_wait(premises, PATIENCE_MS))
            return complain_of_silence(premises->jvm);
    *connection = connect_to_agent(errand);
    if (*connection >= 0)
        return EXIT_SUCCESS;
    if (getegid() != premises->jvm->gid) {
        complain("no permission: JVM %d lets only its own group %u attach, so run surefoot in that "
                 "group or as root",
                 premises->jvm->pid, premises->jvm->gid);
        return EXIT_WRONG_CALL;
    }
    int status = hotspot_load_agent(premises, &errand->agent);
    return status == EXIT_SUCCESS ? wait_for_agent(errand, connection) : status;
}

static int run_errand(struct process *jvm, bool may_load, int *connection)
{
    struct errand errand = {{.jvm = jvm, .start_ns = clock_ns(CLOCK_MONOTONIC)},
                            .may_load = may_load};
    setfsuid(geteuid()); /* see output_guard.h */
    if (!enter(&errand))
        return EXIT_WRONG_CALL;
    *connection = connect_to_agent(&errand);
    if (*connection < 0 && !jvm->has_agent && !may_load)
        return EXIT_SUCCESS;
    if (jvm->state == 'T')
        return complain_of_silence(jvm);
    if (*connection >= 0)
        return EXIT_SUCCESS;
    return jvm->has_agent ? wait_for_agent(&errand, connection) : load_in_turn(&errand, connection);
}

int reach_agent(struct process *jvm, bool may_load, int *connection)
{
    int ends[2];
    *connection = -1;
    pid_t envoy = fork_with_sockets(ends);
    if (envoy < 0)
        return EXIT_FAILURE;
    if (envoy == 0) {
        int status = run_errand(jvm, may_load, connection);
        packet_send(ends[1], PACKET_DONE, (uint64_t)status, NULL, status ? -1 : *connection);
        _exit(status);
    }
    close(ends[1]);
    struct packet result;
    bool has_returned = packet_receive(ends[0], &result, 2 * PATIENCE_MS);
    close(ends[0]);
    if (!has_returned) {
        kill(envoy, SIGKILL);
        return complain_of_silence(jvm);
    }
    waitpid(envoy, NULL, 0);
    *connection = result.fd;
    return (int)result.number;
}

int complain_of_lost_packet(struct process *jvm)
{
    if (errno == ETIMEDOUT)
        return complain_of_silence(jvm);
    if (errno == EPROTO) {
        complain("JVM %d has the agent of another version of Surefoot: use that version's command, "
                 "or start the JVM again",
                 jvm->pid);
        return EXIT_WRONG_CALL;
    }
    complain("the agent in JVM %d has hung up: the JVM may have ended", jvm->pid);
    return EXIT_FAILURE;
}
