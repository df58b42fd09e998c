#include "cli/input.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/sources.h"
#include "cli/unpack.h"
#include "common/files.h"
#include "common/message.h"
#include "jfr/format.h"

static bool check_input(int fd, const char *path, const char *output)
{
    struct stat file;
    if (fd < 0 || fstat(fd, &file) != 0)
        return complain("cannot read '%s': %s", path, strerror(errno));
    if (S_ISDIR(file.st_mode))
        return complain("'%s' is a folder: name a .jfr file in it", path);
    if (output && is_file_at(fd, output))
        return complain("'%s' is the recording itself: give -o another name", output);
    return S_ISREG(file.st_mode) ||
           complain("'%s' is a pipe or a device: save the recording to a file", path);
}

int input_open(const char *path, const char *output)
{
    /* A pipe with no writer would otherwise hold us up before it can be refused. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (check_input(fd, path, output))
        return fd;
    close_if_open(&fd);
    return -1;
}

/* Such a file may still be growing, which only the reader of recordings can cope with. */
static bool is_plain_recording(int fd)
{
    char start[sizeof JFR_MAGIC];
    return pread(fd, start, sizeof start, 0) == sizeof start &&
           memcmp(start, JFR_MAGIC, sizeof start) == 0;
}

static void on_lost_page(int signal)
{
    (void)signal;
    static const char message[] = "surefoot: a file was cut short while it was being read\n";
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_FAILURE);
}

static struct profile *load(int fd, const char *name, struct selection selection)
{
    struct sources sources;
    sources_begin(&sources);
    selection.locator = selection.keeps_details ? &sources.locator : NULL;
    selection.may_map = true;
    sighandler_t before = signal(SIGBUS, on_lost_page);
    struct profile *chain = is_plain_recording(fd) ? profile_load(fd, name, &selection)
                                                   : load_unpacked(fd, name, &selection);
    signal(SIGBUS, before);
    sources_end(&sources);
    return chain;
}

struct profile *input_load(int fd, const char *path, struct selection wanted,
                           const struct options *options)
{
    wanted.events = options->events;
    wanted.thread = options->thread;
    wanted.filter = options->filter;
    wanted.keeps_details |= options->lines;
    return load(fd, path, wanted);
}

struct profile *load_own_recording(int fd, const struct output *output)
{
    return load(fd, "the recording", output_selection(output));
}
