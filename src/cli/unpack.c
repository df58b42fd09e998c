/* The file is unpacked as it is read, so its size costs neither disk nor memory. */
#include "cli/unpack.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <zlib.h>

#include "common/message.h"

static int error_of(gzFile file)
{
    int error;
    gzerror(file, &error);
    return error;
}

static ssize_t read_unpacked(void *file, char *to, size_t size)
{
    int got = gzread(file, to, size < INT_MAX ? (unsigned)size : INT_MAX);
    return got == 0 && error_of(file) != Z_OK ? -1 : got;
}

static int seek_unpacked(void *file, off64_t *offset, int whence)
{
    return (*offset = gzseek(file, *offset, whence)) < 0 ? -1 : 0;
}

/* What comes before a cut is good. After any other error nothing is known to be. */
static bool can_be_trusted(gzFile file, const char *name)
{
    int error = error_of(file);
    if (error == Z_BUF_ERROR)
        complain("'%s' lacks the end of its gzip data", name);
    return error == Z_OK || error == Z_BUF_ERROR ||
           complain("'%s' cannot be unpacked: %s", name,
                    error == Z_DATA_ERROR ? "its gzip data is damaged" : strerror(errno));
}

struct profile *load_unpacked(int fd, const char *name, const struct selection *selection)
{
    gzFile file = gzdopen(fcntl(fd, F_DUPFD_CLOEXEC, 0), "r");
    FILE *in =
        file ? fopencookie(file, "r",
                           (cookie_io_functions_t){.read = read_unpacked, .seek = seek_unpacked})
             : NULL;
    if (!in) {
        complain("cannot read '%s': %s", name, strerror(errno));
        gzclose_r(file);
        return NULL;
    }
    gzbuffer(file, 1 << 16);
    struct profile *profile = profile_load_stream(in, name, selection);
    if (!can_be_trusted(file, name)) {
        profile_free(profile);
        profile = NULL;
    }
    fclose(in);
    gzclose_r(file);
    return profile;
}
