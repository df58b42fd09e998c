/* A large recording takes a while to read, so the call is checked first. */
#include "cli/report.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/record.h"
#include "common/message.h"
#include "report/load.h"
#include "report/output.h"
#include "report/text.h"

static bool check_input(int fd, const char *path)
{
    struct stat file;
    if (fstat(fd, &file) != 0)
        return complain("cannot read '%s': %s", path, strerror(errno));
    if (S_ISDIR(file.st_mode))
        return complain("'%s' is a folder: name a .jfr file in it", path);
    return S_ISREG(file.st_mode) ||
           complain("'%s' is a pipe or a device: save the recording to a file", path);
}

static bool check_output(const struct options *options, int input)
{
    if (!options->file)
        return true;
    if (is_file_at(input, options->file))
        return complain("'%s' is the recording itself: give -o another name", options->file);
    bool is_collapsed = options_file_ends_with(options, ".collapsed");
    if (!is_collapsed && !options_file_ends_with(options, ".txt"))
        return complain("report cannot write '%s': end the name with .collapsed or .txt",
                        options->file);
    if (is_collapsed && __builtin_popcount(options->events) > 1)
        return complain("a .collapsed file holds one event: give -e cpu or -e wall");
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
    bool leaves_out_wall = profile->next && options_file_ends_with(options, ".collapsed");
    if (leaves_out_wall) {
        profile_free(profile->next);
        profile->next = NULL;
    }
    if (!output_write(output, profile) || !output_finish(output, 0))
        return false;
    if (leaves_out_wall)
        fputs("It holds the cpu samples. For the wall samples, add -e wall.\n", stderr);
    return true;
}

static int report_on(const struct options *options, int fd, const char *path)
{
    struct output output;
    if (!check_input(fd, path) || !check_output(options, fd) ||
        !output_prepare(&output, options->file))
        return EXIT_WRONG_CALL;
    struct profile *profile =
        profile_load(fd, path, &(struct selection){options->events, options->thread});
    bool written =
        profile && (options->file ? write_file(options, &output, profile) : print_summary(profile));
    profile_free(profile);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}

int report_recording(const struct options *options, const char *path)
{
    /* A pipe with no writer would otherwise hold us up before it can be refused. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        complain("cannot read '%s': %s", path, strerror(errno));
        return EXIT_WRONG_CALL;
    }
    int status = report_on(options, fd, path);
    close(fd);
    return status;
}
