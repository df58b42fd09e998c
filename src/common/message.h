/* The one way that the command and the agent tell the user what went wrong. */
#ifndef SUREFOOT_COMMON_MESSAGE_H
#define SUREFOOT_COMMON_MESSAGE_H

#include <stdbool.h>

/* Prints "surefoot: " and one line to stderr. Always false, so that a failing check can end with
 * `return complain(...)`. Not signal-safe. */
bool complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
