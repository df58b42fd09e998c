/* The profile is written to a draft beside the output file, which then takes that file's name. A
 * pipe or a device must not be replaced, and is written in place. */
#include "report/output.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/message.h"
#include "report/collapsed.h"
#include "report/text.h"

struct format {
    const char *extension;
    bool (*write)(const struct profile *profile, FILE *out);
};

static const struct format formats[] = {{".collapsed", collapsed_write}, {".txt", text_write}};

static const struct format *format_of(const char *name)
{
    const char *extension = strrchr(name, '.');
    for (size_t i = 0; extension && i < sizeof formats / sizeof *formats; i++)
        if (strcmp(extension, formats[i].extension) == 0)
            return &formats[i];
    return NULL;
}

/* The length of `path` up to and with its last slash. */
static int folder_length(const char *path)
{
    return (int)(basename(path) - path);
}

static bool path_fits(int length)
{
    if (length >= PATH_MAX)
        errno = ENAMETOOLONG;
    return length < PATH_MAX;
}

static bool resolve(const char *name, char path[PATH_MAX])
{
    if (realpath(name, path))
        return true;
    char given[PATH_MAX];
    char folder[PATH_MAX];
    return errno == ENOENT &&
           path_fits(snprintf(given, PATH_MAX, "%.*s.", folder_length(name), name)) &&
           realpath(given, folder) &&
           path_fits(snprintf(path, PATH_MAX, "%s/%s", folder, basename(name)));
}

/* mkstemp() would ignore the umask, which a thread of a JVM cannot safely ask for. */
static FILE *create_draft(const char *path, char draft[PATH_MAX])
{
    uint64_t unique;
    if (getrandom(&unique, sizeof unique, 0) < 0 ||
        !path_fits(
            snprintf(draft, PATH_MAX, "%.*s.surefoot-%" PRIx64, folder_length(path), path, unique)))
        return NULL;
    return fopen(draft, "wxe");
}

static bool can_write(const char *path)
{
    struct stat existing;
    if (stat(path, &existing) == 0) {
        if (S_ISDIR(existing.st_mode)) {
            errno = EISDIR;
            return false;
        }
        if (access(path, W_OK) != 0)
            return false;
        if (!S_ISREG(existing.st_mode))
            return true;
    }
    char draft[PATH_MAX];
    FILE *trial = create_draft(path, draft);
    return trial && fclose(trial) == 0 && unlink(draft) == 0;
}

bool output_prepare(struct output *output, const char *name)
{
    output->name = name;
    if (!name)
        return true;
    output->format = format_of(name);
    if (!output->format)
        return complain("unknown format for '%s': end the name with .collapsed or .txt", name);
    if (!resolve(name, output->path))
        return complain("cannot write '%s': %s", name,
                        errno == ENOENT ? "its folder does not exist" : strerror(errno));
    return can_write(output->path) || complain("cannot write '%s': %s", name, strerror(errno));
}

static bool write_and_close(const struct output *output, const struct profile *profile, FILE *out)
{
    bool written = output->format->write(profile, out) && !ferror(out);
    return fclose(out) == 0 && written;
}

static bool write_file(const struct output *output, const struct profile *profile)
{
    struct stat existing;
    bool exists = stat(output->path, &existing) == 0;
    if (exists && !S_ISREG(existing.st_mode)) {
        FILE *out = fopen(output->path, "we");
        return out && write_and_close(output, profile, out);
    }

    char draft[PATH_MAX];
    FILE *out = create_draft(output->path, draft);
    if (!out)
        return false;
    if (exists)
        fchmod(fileno(out), existing.st_mode & ACCESSPERMS);
    if (write_and_close(output, profile, out) && rename(draft, output->path) == 0)
        return true;
    int cause = errno;
    unlink(draft);
    errno = cause;
    return false;
}

bool output_write(const struct output *output, const struct profile *profile)
{
    /* The file goes first: it must not be lost if stderr is a pipe that nobody reads any more. */
    bool written = !output->name || write_file(output, profile);
    int cause = errno;

    fputc('\n', stderr);
    if (!text_write_summary(profile, stderr))
        return complain("out of memory");
    if (!written)
        return complain("cannot write '%s': %s", output->name, strerror(cause));
    if (output->name)
        fprintf(stderr, "\nWrote %s\n", output->name);
    return true;
}
