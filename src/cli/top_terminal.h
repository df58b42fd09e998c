/* Where top's frames go, and where its keys and signals come from. On a terminal it takes over the
 * screen, and holds back what is written to stderr until it has given the screen back. */
#ifndef SUREFOOT_CLI_TOP_TERMINAL_H
#define SUREFOOT_CLI_TOP_TERMINAL_H

#include <stdbool.h>
#include <stddef.h>

/* Returns whether there is a screen to take. */
bool terminal_open(void);

/* Gives the screen back. What is written from then on stays on it. */
void terminal_leave(void);

/* Prints what stderr has got meanwhile. */
void terminal_close(void);

struct terminal_size {
    int rows, columns;
};

/* All 0 if stdout is no terminal. */
struct terminal_size terminal_size(void);

/* False with errno set. A request to end interrupts it, and is no failure. */
bool terminal_write(const char *text, size_t length);

/* Any other input is the character of a key. */
enum terminal_input {
    INPUT_NONE = 256, /* the time is up, or the screen must be drawn again */
    INPUT_END,        /* a signal asks for it, or the terminal is gone */
    INPUT_SOCKET,
    INPUT_UP,
    INPUT_DOWN,
    INPUT_PAGE_UP,
    INPUT_PAGE_DOWN,
    INPUT_HOME,
};

/* Waits for a key, a signal, or something to read from `socket`. */
int terminal_wait(int socket, int timeout_ms);

#endif
