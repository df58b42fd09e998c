/* Fits printable UTF-8 into a terminal's columns, of which a character takes 0, 1 or 2. An ellipsis
 * stands where text is cut off. */
#ifndef SUREFOOT_CLI_TOP_COLUMNS_H
#define SUREFOOT_CLI_TOP_COLUMNS_H

#include <stdbool.h>
#include <stdio.h>

/* Call it before the others. */
void columns_prepare(void);

/* Prints the start of `text`, and returns the columns that it took. */
int print_cut(FILE *out, const char *text, int room);

/* Gives up as little as it must: packages to their initials from the left, then the package, then
 * the start of the class, and only then the end of the method. */
void print_method_cut(FILE *out, const char *name, bool is_java, int room);

#endif
