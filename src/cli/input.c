#include "cli/input.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/sources.h"
#include "cli/unpack.h"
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
    if (output) /* it must not be left half done because nobody reads the summary */
        signal(SIGPIPE, SIG_IGN);
    /* A pipe with no writer would otherwise hold us up before it can be refused. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (check_input(fd, path, output))
        return fd;
    if (fd >= 0)
        close(fd);
    return -1;
}

/* Such a file may still be growing, which only the reader of recordings can cope with. */
static bool is_plain_recording(int fd)
{
    char start[sizeof JFR_MAGIC];
    return pread(fd, start, sizeof start, 0) == sizeof start &&
           memcmp(start, JFR_MAGIC, sizeof start) == 0;
}

static struct profile *load(int fd, const char *name, const struct selection *selection)
{
    struct profile *chain = is_plain_recording(fd) ? profile_load(fd, name, selection)
                                                   : load_unpacked(fd, name, selection);
    if (!selection->keeps_details || sources_add(chain))
        return chain;
    profile_free(chain);
    return NULL;
}

struct profile *input_load(int fd, const char *path, struct selection wanted,
                           const struct options *options)
{
    wanted.events = options->events;
    wanted.thread = options->thread;
    wanted.filter = options->filter;
    wanted.keeps_details |= options->lines;
    return load(fd, path, &wanted);
}

struct profile *load_own_recording(int fd, const struct output *output)
{
    struct selection selection = output_selection(output);
    return load(fd, "the recording", &selection);
}
