#include "agent/listener.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/files.h"
#include "common/packet.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_withdrawn;
static int listener = -1;
static struct sockaddr_un address = {.sun_family = AF_UNIX};
static struct stat made;

static int open_socket(void)
{
    return socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

static bool is_in_place(void)
{
    struct stat found;
    return listener >= 0 && lstat(address.sun_path, &found) == 0 && found.st_ino == made.st_ino &&
           found.st_dev == made.st_dev;
}

/* A JVM that was killed leaves its socket behind, and its pid comes again. */
static void remove_dead_socket(void)
{
    int probe = open_socket();
    if (connect(probe, (struct sockaddr *)&address, sizeof address) != 0 && errno == ECONNREFUSED)
        unlink(address.sun_path);
    close_if_open(&probe);
}

static int keep_up(void)
{
    if (is_in_place())
        return listener;
    close_if_open(&listener);
    struct stat namespace;
    if (stat("/proc/thread-self/ns/pid", &namespace) != 0)
        return -1;
    snprintf(address.sun_path, sizeof address.sun_path, "/tmp/%s",
             control_socket_name(namespace.st_ino, getpid()).text);
    remove_dead_socket();
    listener = open_socket();
    /* The file takes the mode of the socket, so there is no moment at which others may use it. */
    if (listener < 0 || fchmod(listener, S_IRUSR | S_IWUSR) != 0 ||
        bind(listener, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, SOMAXCONN) != 0 || lstat(address.sun_path, &made) != 0)
        close_if_open(&listener);
    return listener;
}

int listener_keep_up(void)
{
    pthread_mutex_lock(&lock);
    int result = is_withdrawn ? -1 : keep_up();
    pthread_mutex_unlock(&lock);
    return result;
}

int listener_accept(void)
{
    int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    struct ucred peer;
    if (connection >= 0 &&
        (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0 ||
         (peer.uid != geteuid() && peer.uid != 0)))
        close_if_open(&connection);
    return connection;
}

void listener_withdraw(void)
{
    pthread_mutex_lock(&lock);
    is_withdrawn = true;
    if (is_in_place())
        unlink(address.sun_path);
    pthread_mutex_unlock(&lock);
}
