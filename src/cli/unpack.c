/* The file is unpacked as it is read, so its size costs neither disk nor memory. gzread() would
 * pass over whatever follows the gzip data without a word. */
#include "cli/unpack.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "common/message.h"

struct unpacker {
    int fd;
    off_t offset;
    z_stream zlib;
    int status; /* Z_BUF_ERROR for a cut, and Z_STREAM_END between members */
    Bytef packed[1 << 16];
};

static bool has_failed(const struct unpacker *unpacker)
{
    return unpacker->status != Z_OK && unpacker->status != Z_STREAM_END;
}

static bool has_input(struct unpacker *unpacker)
{
    if (unpacker->zlib.avail_in > 0)
        return true;
    ssize_t got = pread(unpacker->fd, unpacker->packed, sizeof unpacker->packed, unpacker->offset);
    if (got < 0)
        unpacker->status = Z_ERRNO;
    if (got <= 0)
        return false;
    unpacker->offset += got;
    unpacker->zlib.next_in = unpacker->packed;
    unpacker->zlib.avail_in = (uInt)got;
    return true;
}

static ssize_t read_unpacked(void *cookie, char *to, size_t size)
{
    struct unpacker *unpacker = cookie;
    z_stream *zlib = &unpacker->zlib;
    zlib->next_out = (Bytef *)to;
    zlib->avail_out = size < INT_MAX ? (uInt)size : INT_MAX;
    while (zlib->next_out == (Bytef *)to && !has_failed(unpacker)) {
        bool has_more = has_input(unpacker);
        if (unpacker->status == Z_STREAM_END && !has_more)
            return 0;
        if (unpacker->status == Z_STREAM_END)
            inflateReset(zlib);
        if (!has_failed(unpacker))
            unpacker->status = inflate(zlib, Z_NO_FLUSH);
    }
    return zlib->next_out == (Bytef *)to ? -1 : zlib->next_out - (Bytef *)to;
}

// NOLINTNEXTLINE(readability-non-const-parameter): fopencookie() sets the type
static int rewind_unpacked(void *cookie, off64_t *offset, int whence)
{
    struct unpacker *unpacker = cookie;
    if (*offset != 0 || whence != SEEK_SET)
        return -1;
    unpacker->offset = unpacker->zlib.avail_in = 0;
    unpacker->status = inflateReset(&unpacker->zlib);
    return 0;
}

/* What comes before a cut is good. After any other error nothing is known to be. */
static bool can_be_trusted(const struct unpacker *unpacker, const char *name)
{
    if (unpacker->status == Z_BUF_ERROR)
        complain("'%s' lacks the end of its gzip data", name);
    return !has_failed(unpacker) || unpacker->status == Z_BUF_ERROR ||
           complain("'%s' cannot be unpacked: %s", name,
                    unpacker->status == Z_DATA_ERROR
                        ? "its gzip data is damaged, or other data follows it"
                        : strerror(errno));
}

static struct profile *load_and_close(FILE *in, const char *name, const struct selection *selection)
{
    if (!in) {
        complain("cannot read '%s': %s", name, strerror(errno));
        return NULL;
    }
    struct profile *profile = profile_load_stream(in, name, selection);
    fclose(in);
    return profile;
}

struct profile *load_unpacked(int fd, const char *name, const struct selection *selection)
{
    enum { GZIP_ONLY = 16 };
    struct unpacker unpacker = {.fd = fd};
    if (!has_input(&unpacker) || memcmp(unpacker.packed, "\x1f\x8b", 2) != 0)
        return load_and_close(fdopen(dup(fd), "r"), name, selection);
    unpacker.status = inflateInit2(&unpacker.zlib, MAX_WBITS + GZIP_ONLY);
    cookie_io_functions_t functions = {.read = read_unpacked, .seek = rewind_unpacked};
    struct profile *chain = load_and_close(fopencookie(&unpacker, "r", functions), name, selection);
    inflateEnd(&unpacker.zlib);
    for (struct profile *profile = chain; profile; profile = profile->next)
        profile->is_partial |= has_failed(&unpacker);
    if (can_be_trusted(&unpacker, name))
        return chain;
    profile_free(chain);
    return NULL;
}
