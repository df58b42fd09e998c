#include "common/packet.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

#include "common/files.h"

/* An agent stays loaded when the command is upgraded. Raise this when a packet's meaning changes.
 */
enum { VERSION = 1 };

struct head {
    uint32_t version, kind;
    uint64_t number;
};

union descriptor_space {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

bool packet_send(int socket, enum packet_kind kind, uint64_t number, const char *text, int fd)
{
    struct head head = {VERSION, kind, number};
    struct iovec parts[] = {{&head, sizeof head}, {(void *)text, text ? strlen(text) : 0}};
    union descriptor_space space = {.bytes = {0}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2};
    if (fd >= 0) {
        space.header.cmsg_len = CMSG_LEN(sizeof fd);
        space.header.cmsg_level = SOL_SOCKET;
        space.header.cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(&space.header), &fd, sizeof fd);
        message.msg_control = &space;
        message.msg_controllen = sizeof space;
    }
    return sendmsg(socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL) >= 0;
}

static bool fail(int error)
{
    errno = error;
    return false;
}

static bool wait_for_packet(int socket, int timeout_ms)
{
    int ready;
    while ((ready = poll(&(struct pollfd){socket, POLLIN, 0}, 1, timeout_ms)) < 0 && errno == EINTR)
        continue;
    return ready == 0 ? fail(ETIMEDOUT) : ready > 0;
}

bool packet_receive(int socket, struct packet *packet, int timeout_ms)
{
    packet->fd = -1;
    if (!wait_for_packet(socket, timeout_ms))
        return false;
    struct head head;
    struct iovec parts[] = {{&head, sizeof head}, {packet->text, sizeof packet->text - 1}};
    union descriptor_space space;
    struct msghdr message = {.msg_iov = parts,
                             .msg_iovlen = 2,
                             .msg_control = &space,
                             .msg_controllen = CMSG_LEN(sizeof(int))};
    ssize_t size;
    /* A peer that closes with packets unread causes one reset, ahead of what it has sent. */
    while ((size = recvmsg(socket, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC)) < 0 &&
           errno == ECONNRESET)
        continue;
    if (size < 0)
        return false;
    const struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    if (rights && rights->cmsg_type == SCM_RIGHTS && rights->cmsg_len == CMSG_LEN(sizeof(int)))
        memcpy(&packet->fd, CMSG_DATA(rights), sizeof(int));
    if ((size_t)size < sizeof head || head.version != VERSION || head.kind >= PACKET_KINDS) {
        close_if_open(&packet->fd);
        return fail(size == 0 ? EPIPE : EPROTO);
    }
    packet->kind = head.kind;
    packet->number = head.number;
    packet->text[(size_t)size - sizeof head] = '\0';
    return true;
}

bool packet_next_is(int socket, enum packet_kind kind)
{
    struct head head;
    return recv(socket, &head, sizeof head, MSG_PEEK | MSG_DONTWAIT) == sizeof head &&
           head.version == VERSION && head.kind == kind;
}

bool packet_pair(int sockets[2])
{
    return socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) == 0;
}

struct socket_name control_socket_name(ino_t pid_namespace, pid_t pid_inside)
{
    struct socket_name name;
    snprintf(name.text, sizeof name.text, ".surefoot-%ju-%d", (uintmax_t)pid_namespace, pid_inside);
    return name;
}
