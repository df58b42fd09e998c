/* Text from another process, which must not be able to steer the user's terminal. */
#ifndef SUREFOOT_CLI_UNTRUSTED_H
#define SUREFOOT_CLI_UNTRUSTED_H

#include <stdio.h>

/* Each prints `text` and ends the line. Only the second lets it have lines of its own. */
void print_untrusted_name(FILE *out, const char *text);
void print_untrusted_lines(FILE *out, const char *text);

#endif
