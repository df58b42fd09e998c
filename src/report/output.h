/* Where a finished profile goes: a summary on stderr, and a file in the format that its extension
 * names. Every function that returns false has told the user why. */
#ifndef SUREFOOT_REPORT_OUTPUT_H
#define SUREFOOT_REPORT_OUTPUT_H

#include <limits.h>
#include <sys/types.h>

#include "report/load.h"

struct output {
    const char *name;            /* as the user gave it; NULL if no file is wanted */
    char path[PATH_MAX];         /* absolute and with links resolved, so chdir() cannot move it */
    const struct format *format; /* private */
    char draft[PATH_MAX]; /* holds the new profile while an old one is at `path`; else empty */
    bool has_made_path;   /* a recording is being made at `path` itself */
    bool is_discarded;
    mode_t old_mode; /* of what was at `path` when it was checked, or 0 */
    int recording;   /* private: a copy of the descriptor that is recorded into, or -1 */
};

/* Checks that `name`, which may be NULL, can be written later. An existing file is not touched. */
bool output_prepare(struct output *output, const char *name);

/* The same for the file of a recording, which may be a .jfr file or a series of them. */
bool output_prepare_for_recording(struct output *output, const struct options *options);

/* All the samples, with as much about them as the format shows. */
struct selection output_selection(const struct output *output);

bool output_is_recording(const struct output *output);

/* Returns the descriptor of an empty file to record into, or -1. For a .jfr output that is the
 * output itself, or its draft. For any other it is a file with no name. */
int output_open_recording(struct output *output);

/* The same, filled with the first `length` bytes of a recording that may still grow. */
int output_open_copy(struct output *output, int recording, uint64_t length);

/* Where a .jfr output is being recorded. */
const char *output_recording_path(const struct output *output);

/* Removes what output_open_recording() made, when there is nothing to keep. */
void output_discard(struct output *output);

void output_announce_series(const struct output *output);

/* Prints the summary and writes the profile, but leaves an existing file as it is. If that cannot
 * be written, it saves the recording elsewhere. */
bool output_write(struct output *output, const struct profile *profile);

struct contents {
    bool (*write)(const void *subject, FILE *out);
    const void *subject;
};

/* The same for a file that is no profile, with no summary. */
bool output_write_contents(struct output *output, struct contents contents);

enum { OUTPUT_CUT_SHORT = -1 }; /* a status: the recording failed, whatever the program did */

/* Follows a successful output_write(), or the end of a .jfr recording. The new profile replaces an
 * existing file, unless `status` says that the program failed: then both are kept. */
bool output_finish(struct output *output, int status);

#endif
