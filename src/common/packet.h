/* What the command and the agent say to each other, over the agent's Unix socket.
 *
 * A connection carries one request. NOTEs may come before any answer.
 *
 *   STATUS   is answered by RUNNING or IDLE
 *   STACKS   by STACKS, or by a NOTE that says why the JVM is refused
 *   DUMP     by IDLE, or by RECORDING and then DONE
 *   STOP     the same; a series of files has no RECORDING
 *   START    by RUNNING or DONE. After DONE with 0, the connection belongs to the recording's
 *            keeper, which may send STATUS and STOP, and gets ENDED however the recording ends. It
 *            then writes the output. Its NOTEs and its DONE go on to the sender of any STOP.
 *
 * The agent opens no file for a command. START brings the file to record into, or for a series a
 * socket on which each NEXT_FILE is answered by a NEXT_FILE that brings one. */
#ifndef SUREFOOT_COMMON_PACKET_H
#define SUREFOOT_COMMON_PACKET_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum packet_kind {
    PACKET_START, /* text: the options; number: 1 if it is to end when its keeper does */
    PACKET_STATUS,
    PACKET_DUMP,    /* text: the file that the command will write, or "" */
    PACKET_STOP,    /* the same */
    PACKET_NOTE,    /* text: a message for the user */
    PACKET_RUNNING, /* text: a description; number: the samples so far */
    PACKET_IDLE,
    PACKET_RECORDING, /* brings a file; number: how many of its bytes count */
    PACKET_DONE,      /* number: the exit status */
    PACKET_ENDED,     /* number: 1 unless a failure cut it short; text: "exit" if the JVM exits */
    PACKET_NEXT_FILE, /* number: that of the file; in an answer with no file, errno */
    PACKET_STACKS,    /* the answer brings a file of text, or else errno as its number */
    PACKET_CALLER,    /* within the agent: brings a connection to serve */
    PACKET_KINDS,
};

/* How long either side waits for what should come at once. */
enum { PATIENCE_SECONDS = 10, PATIENCE_MS = PATIENCE_SECONDS * 1000 };

struct packet {
    enum packet_kind kind;
    uint64_t number;
    int fd; /* -1 if it brought none; else the receiver must close it */
    char text[3 * PATH_MAX];
};

/* `text` may be NULL and `fd` -1. It never waits or raises SIGPIPE. False with errno set. */
bool packet_send(int socket, enum packet_kind kind, uint64_t number, const char *text, int fd);

/* A negative timeout is none. False with errno set: to ETIMEDOUT, to EPIPE if the other side has
 * gone, or to EPROTO if it belongs to another version. */
bool packet_receive(int socket, struct packet *packet, int timeout_ms);

/* Whether the packet that waits to be received is of this kind. */
bool packet_next_is(int socket, enum packet_kind kind);

/* Makes two connected sockets for packets. */
bool packet_pair(int sockets[2]);

/* The name of the agent's socket in the JVM's /tmp, which several containers may share. */
struct socket_name {
    char text[64];
};
struct socket_name control_socket_name(ino_t pid_namespace, pid_t pid_inside);

#endif
