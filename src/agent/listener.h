/* The Unix socket in /tmp on which the agent takes commands. One thread takes them. */
#ifndef SUREFOOT_AGENT_LISTENER_H
#define SUREFOOT_AGENT_LISTENER_H

/* The descriptor to poll. It makes the socket if that is missing, as after a cleaning of /tmp.
 * -1 with errno set, to EADDRINUSE if another copy of the agent has the socket. */
int listener_keep_up(void);

/* A connection from the JVM's user or root, or -1. */
int listener_accept(void);

/* Removes the socket's file for good. Any thread may call it. */
void listener_withdraw(void);

#endif
