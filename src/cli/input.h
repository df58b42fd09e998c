/* Where the command's profiles come from. A function that fails has told the user why. */
#ifndef SUREFOOT_CLI_INPUT_H
#define SUREFOOT_CLI_INPUT_H

#include "report/output.h"

/* Opens a file that the user named, and checks that `output`, which may be NULL, is another. -1 if
 * the call is wrong. */
int input_open(const char *path, const char *output);

/* `wanted` says how much to keep of each sample, and `options` which samples. */
struct profile *input_load(int fd, const char *path, struct selection wanted,
                           const struct options *options);

/* Loads what the command has recorded itself. */
struct profile *load_own_recording(int fd, const struct output *output);

#endif
