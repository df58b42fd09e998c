/* The one way that the command and the agent tell the user what went wrong. */
#ifndef SUREFOOT_COMMON_MESSAGE_H
#define SUREFOOT_COMMON_MESSAGE_H

#include <stdbool.h>
#include <stddef.h>

enum { EXIT_WRONG_CALL = 2 };

/* Prints "surefoot: " and one line to stderr. Always false, so that a failing check can end with
 * `return complain(...)`. Not signal-safe. */
bool complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

static inline bool complain_of_memory_for(const char *file)
{
    return complain("'%s' cannot be read: out of memory", file);
}

/* Prints news that is no fault, such as where a profile went, to stderr after an empty line. */
void announce(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* From now on `listener`, unless it is NULL, gets a copy of what the two above print, from any
 * thread, so that it can reach a user in another process. Calls of it do not overlap. */
void message_set_listener(void (*listener)(const char *text));

/* Until message_end_capture(), the calling thread prints nothing: its complaints gather in `text`,
 * as far as they fit, and its news is dropped. Any other thread that asks for that waits. */
void message_capture(char *text, size_t size);
void message_end_capture(void);
bool message_is_captured(void);

#endif
