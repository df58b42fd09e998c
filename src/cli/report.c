/* A large recording takes a while to read, so the call is checked first. */
#include "cli/report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/input.h"
#include "cli/own_process.h"
#include "common/message.h"
#include "report/formats.h"
#include "report/text.h"

static bool check_output(const struct options *options)
{
    if (options_file_ends_with(options, ".jfr"))
        return complain("report cannot write '%s': end the name with %s", options->file,
                        format_extensions(false).text);
    if (options_file_ends_with(options, ".collapsed") && __builtin_popcount(options->events) > 1)
        return complain("a .collapsed file holds one event: give -e just one");
    return true;
}

static bool print_summary(const struct profile *profile)
{
    if (text_write_summary(profile, stdout) && fflush(stdout) == 0 && !ferror(stdout))
        return true;
    return complain("cannot print the summary: %s", strerror(errno));
}

static bool write_file(const struct options *options, struct output *output,
                       struct profile *profile)
{
    struct profile *others = options_file_ends_with(options, ".collapsed") ? profile->next : NULL;
    for (const struct profile *other = others; other && !profile->samples; other = other->next)
        if (other->samples)
            return complain("no %s samples are left for '%s': add -e %s",
                            event_name(profile->event), options->file, event_name(other->event));
    if (others)
        profile->next = NULL;
    bool is_written = output_write(output, profile) && output_finish(output, 0);
    if (is_written && others)
        fprintf(stderr, "It holds the %s samples. For the %s samples, add -e %s.\n",
                event_name(profile->event), profile_events_listed(others).text,
                others->next ? "and one of those" : event_name(others->event));
    profile_free(others);
    return is_written;
}

static int report_on(const struct options *options, int fd, const char *path)
{
    struct output output;
    if (!check_output(options) || !output_prepare(&output, options->file))
        return EXIT_WRONG_CALL;
    struct profile *profile = input_load(fd, path, output_selection(&output), options);
    bool written =
        profile && (options->file ? write_file(options, &output, profile) : print_summary(profile));
    profile_free(profile);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}

int report_recording(const struct options *options, const char *path)
{
    if (options->file)
        survive_closed_pipes();
    int fd = input_open(path, options->file);
    if (fd < 0)
        return EXIT_WRONG_CALL;
    int status = report_on(options, fd, path);
    close(fd);
    return status;
}
