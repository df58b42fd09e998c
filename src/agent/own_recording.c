#include "agent/own_recording.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/agent_options.h"
#include "common/files.h"
#include "common/message.h"
#include "common/part.h"
#include "common/series.h"
#include "report/load.h"
#include "report/output.h"

static char *kept_text;
static struct options options;
static struct output output;
static struct part part;
static int recording = -1; /* its descriptor, unless it is a series of files */

static bool read_options(const char *text)
{
    free(kept_text);
    kept_text = strdup(text ? text : "");
    if (!kept_text)
        return complain("out of memory");
    options = default_options;
    return options_parse_agent(&options, kept_text) && options_check(&options);
}

enum own_plan own_recording_prepare(const char *option_text)
{
    if (!read_options(option_text))
        return OWN_MISTAKE;
    if (options_are_crash_alone(&options))
        return OWN_CRASH_REPORTS;
    if (options.parts && !part_begin(&part, options.parts)) {
        /* This JVM inherited the option, perhaps from a daemon that outlived `surefoot record`.
         * Nobody can collect its profile, but that is no reason to keep it from running. */
        if (errno != ENOENT)
            complain("this JVM is not profiled: cannot write in '%s': %s", options.parts,
                     strerror(errno));
        return OWN_NOTHING;
    }
    if (!options.parts && !output_prepare_for_recording(&output, &options))
        return OWN_MISTAKE;
    if (!options.parts && output.name)
        options.file = output.path;
    session_prepare(&options);
    return OWN_RECORDING;
}

const struct options *own_recording_options(void)
{
    return &options;
}

static int open_next(uint64_t number)
{
    return series_open(options.file, getpid(), number, options.kept_files);
}

bool own_recording_open(struct session_request *request)
{
    if (!options_rotate(&options))
        recording = options.parts ? part.fd : output_open_recording(&output);
    request->options = &options;
    request->fd = recording;
    request->open_next = open_next;
    request->ends_with_jvm = !options.parts && !output_is_recording(&output);
    return options_rotate(&options) || recording >= 0;
}

void own_recording_discard(void)
{
    if (!options.parts) {
        output_discard(&output);
        close_if_open(&recording);
    }
}

#ifdef __GLIBC__ /* musl does not tell an exit handler the status */
static void on_process_exit(int status, void *unused)
{
    (void)unused;
    output_finish(&output, status);
}
#endif

/* A .jfr file is finished as it is. To read it for a summary would take memory without limit. */
static bool write_output(struct output *to, int fd)
{
    if (output_is_recording(to))
        return true;
    struct selection selection = output_selection(to);
    struct profile *profile = profile_load(fd, "the recording", &selection);
    bool is_written = profile && output_write(to, profile);
    if (!profile)
        output_discard(to);
    profile_free(profile);
    return is_written;
}

int own_recording_copy(int from, uint64_t length, const char *file)
{
    struct output copy;
    if (is_file_at(from, file)) {
        complain("'%s' is the recording itself: give another name", file);
        return EXIT_WRONG_CALL;
    }
    if (!output_prepare_for_recording(&copy, &(struct options){.file = file}))
        return EXIT_WRONG_CALL;
    int fd = output_open_copy(&copy, from, length);
    bool is_written = fd >= 0 && write_output(&copy, fd) && output_finish(&copy, EXIT_SUCCESS);
    close_if_open(&fd);
    return is_written ? EXIT_SUCCESS : EXIT_FAILURE;
}

bool own_recording_finish(bool is_whole, bool is_jvm_ending)
{
    if (options.parts) {
        part_finish(&part, is_whole);
        recording = -1;
        if (!is_jvm_ending)
            announce("The recording has ended. 'surefoot record' writes it when its command ends.");
        return true;
    }
    if (options_rotate(&options)) {
        output_announce_series(&output);
        return true;
    }
    bool is_written = write_output(&output, recording);
    close_if_open(&recording);
#ifdef __GLIBC__
    if (is_written && is_whole && is_jvm_ending)
        return on_exit(on_process_exit, NULL) == 0;
#endif
    return is_written && output_finish(&output, is_whole ? EXIT_SUCCESS : OUTPUT_CUT_SHORT);
}
