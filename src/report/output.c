/* The profile is written to a draft beside the output file, which then takes that file's name.
 * The draft of a failed run stays under its own: nobody can tell whether it or the old profile is
 * worth more. A pipe or a device must not be replaced, and is written in place. */
#include "report/output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/files.h"
#include "common/message.h"
#include "common/series.h"
#include "report/formats.h"
#include "report/text.h"

/* Where the extension begins. A link may have led to a file that has an unknown one, or none. */
static size_t stem_length(const char *file)
{
    const struct format *format = format_of(file);
    return strlen(file) - (format ? strlen(format->extension) : 0);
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

/* "app.txt" has drafts such as "app.new-0a1b2c3d.txt". mkstemps() would ignore the umask, which a
 * thread of a JVM cannot safely ask for. */
static int create_draft(const struct output *output, char draft[PATH_MAX])
{
    enum { LONGEST_STEM = NAME_MAX - 32 };
    const char *file = basename(output->path);
    int stem = (int)(stem_length(file) < LONGEST_STEM ? stem_length(file) : LONGEST_STEM);
    uint32_t unique;
    if (getrandom(&unique, sizeof unique, 0) < 0 ||
        !path_fits(snprintf(draft, PATH_MAX, "%.*s.new-%08" PRIx32 "%s",
                            folder_length(output->path) + stem, output->path, unique,
                            output->format->extension)))
        return -1;
    int fd = open(draft, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    if (fd >= 0 && S_ISREG(output->old_mode))
        fchmod(fd, output->old_mode & ACCESSPERMS);
    return fd;
}

static bool can_write(struct output *output)
{
    const char *path = output->path;
    struct stat existing;
    if (stat(path, &existing) == 0) {
        output->old_mode = existing.st_mode;
        if (S_ISDIR(existing.st_mode)) {
            errno = EISDIR;
            return false;
        }
        if (faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0)
            return false;
        if (!S_ISREG(existing.st_mode))
            return true;
    }
    char draft[PATH_MAX];
    int trial = create_draft(output, draft);
    return trial >= 0 && close(trial) == 0 && unlink(draft) == 0;
}

bool output_prepare(struct output *output, const char *name)
{
    *output = (struct output){.name = name, .recording = -1};
    if (!name)
        return true;
    output->format = format_of(name);
    if (!output->format)
        return complain("unknown format for '%s': end the name with %s", name,
                        format_extensions(true).text);
    if (!resolve(name, output->path))
        return complain("cannot write '%s': %s", name,
                        errno == ENOENT ? "its folder does not exist" : strerror(errno));
    return can_write(output) || complain("cannot write '%s': %s", name, strerror(errno));
}

struct selection output_selection(const struct output *output)
{
    return (struct selection){.keeps_details = output->name && output->format->needs_details,
                              .keeps_runs = output->name && output->format->needs_runs};
}

bool output_is_recording(const struct output *output)
{
    return output->name && !output->format->write;
}

/* As it was at the check: what someone has put there since is replaced like any file. */
static bool is_special_file(const struct output *output)
{
    return output->old_mode && !S_ISREG(output->old_mode);
}

/* Beside the output, which is known to be writable and to have room for results. */
static int open_nameless_file(const struct output *output)
{
    char path[PATH_MAX + sizeof "/surefoot-XXXXXX"];
    if (output->name && !is_special_file(output))
        snprintf(path, sizeof path, "%.*ssurefoot-XXXXXX", folder_length(output->path),
                 output->path);
    else
        snprintf(path, sizeof path, "%s/surefoot-XXXXXX", temporary_folder());
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0)
        complain("cannot make a file in '%.*s': %s; set TMPDIR to a writable folder",
                 folder_length(path), path, strerror(errno));
    else
        unlink(path);
    return fd;
}

bool output_prepare_for_recording(struct output *output, const struct options *options)
{
    if (!output_prepare(output, options->file))
        return false;
    if (output_is_recording(output))
        return !is_special_file(output) ||
               complain("cannot record into '%s': a .jfr file must be a regular file",
                        output->name);
    int trial = open_nameless_file(output);
    return trial >= 0 && close(trial) == 0;
}

static int open_named_file(struct output *output)
{
    int fd = open(output->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    output->has_made_path = fd >= 0;
    if (fd < 0 && errno == EEXIST)
        fd = create_draft(output, output->draft);
    if (fd < 0)
        complain("cannot write '%s': %s", output->name, strerror(errno));
    else
        flock(fd, LOCK_EX | LOCK_NB); /* so that no other run replaces it */
    return fd;
}

int output_open_recording(struct output *output)
{
    int fd = output_is_recording(output) ? open_named_file(output) : open_nameless_file(output);
    output->recording = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    return fd;
}

int output_open_copy(struct output *output, int recording, uint64_t length)
{
    int copy = output_open_recording(output);
    if (copy < 0 || append_file(recording, length, copy))
        return copy;
    complain("cannot copy the recording: %s", strerror(errno));
    output_discard(output);
    close(copy);
    return -1;
}

const char *output_recording_path(const struct output *output)
{
    return output->has_made_path ? output->path : output->draft;
}

void output_discard(struct output *output)
{
    if (output_is_recording(output))
        unlink(output_recording_path(output));
    close_if_open(&output->recording);
    output->is_discarded = true;
}

void output_announce_series(const struct output *output)
{
    announce("Wrote %s", series_pattern(output->name).text);
}

static bool write_and_close(struct contents contents, FILE *out)
{
    enum { BUFFER_SIZE = 1 << 18 }; /* collapsed stacks can have gigabytes */
    char *buffer = malloc(BUFFER_SIZE);
    setvbuf(out, buffer, _IOFBF, BUFFER_SIZE);
    bool written = contents.write(contents.subject, out) && !ferror(out);
    written &= fclose(out) == 0;
    free(buffer);
    return written;
}

static bool promote_draft(struct output *output)
{
    if (rename(output->draft, output->path) != 0)
        return false;
    output->draft[0] = '\0';
    return true;
}

static bool write_file(struct output *output, struct contents contents)
{
    bool exists = access(output->path, F_OK) == 0;
    if (is_special_file(output)) {
        int special = open(output->path, O_WRONLY | O_NOFOLLOW | O_CLOEXEC);
        FILE *out = special >= 0 ? fdopen(special, "w") : NULL;
        return out && write_and_close(contents, out);
    }

    int fd = create_draft(output, output->draft);
    if (fd < 0)
        return false;
    FILE *out = fdopen(fd, "w");
    if (out && write_and_close(contents, out) && (exists || promote_draft(output)))
        return true;
    int cause = errno;
    unlink(output->draft);
    errno = cause;
    return false;
}

bool output_write_contents(struct output *output, struct contents contents)
{
    return write_file(output, contents) ||
           complain("cannot write '%s': %s", output->name, strerror(errno));
}

struct formatted_profile {
    const struct format *format;
    const struct profile *profile;
};

static bool write_formatted(const void *subject, FILE *out)
{
    const struct formatted_profile *formatted = subject;
    return formatted->format->write(formatted->profile, out);
}

/* A recording with no name would be lost with its report. */
static void save_recording_elsewhere(struct output *output)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/surefoot-XXXXXX.jfr", temporary_folder());
    int fd = output->recording >= 0 ? mkostemps(path, strlen(".jfr"), O_CLOEXEC) : -1;
    if (fd >= 0 && append_file(output->recording, UINT64_MAX, fd))
        announce("The recording is in %s, which 'surefoot report' reads", path);
    else if (fd >= 0)
        unlink(path);
    close_if_open(&fd);
    close_if_open(&output->recording);
}

static bool has_selected_no_thread(const struct profile_facts *facts)
{
    return facts->cpu_ns && !(facts->perf_threads + facts->timer_threads + facts->other_threads +
                              facts->unsampled_threads);
}

bool output_write(struct output *output, const struct profile *profile)
{
    if (!profile->samples && has_selected_no_thread(&profile->facts)) {
        output_discard(output);
        return complain("no profile: no thread's name matched --thread. Without it, '-e wall' "
                        "lists the names");
    }
    /* The file goes first: it must not be lost if stderr is a pipe that nobody reads any more. */
    struct contents contents = {write_formatted,
                                &(struct formatted_profile){output->format, profile}};
    bool written = !output->name || output_is_recording(output) || write_file(output, contents);
    int cause = errno;

    bool wants_summary = !output->name || !message_is_captured();
    if (wants_summary && (fputc('\n', stderr), !text_write_summary(profile, stderr)))
        complain("no summary: out of memory");
    if (written)
        return true;
    complain("cannot write '%s': %s", output->name, strerror(cause));
    save_recording_elsewhere(output);
    return false;
}

/* The file may have been deleted, moved or replaced while it was recorded into. */
static bool restore_recording(struct output *output)
{
    if (!output_is_recording(output) || output->recording < 0 ||
        is_file_at(output->recording, output_recording_path(output)))
        return true;
    output->has_made_path = false;
    int fd = create_draft(output, output->draft);
    bool is_copied = fd >= 0 && append_file(output->recording, UINT64_MAX, fd);
    if (!is_copied) {
        complain("'%s' is gone, and cannot be written again: %s", output->name, strerror(errno));
        unlink(output->draft);
        save_recording_elsewhere(output);
    }
    close_if_open(&fd);
    return is_copied;
}

/* Being asked to end is how a server's run usually goes. */
static bool is_failure(int status)
{
    return status != 0 && status != 128 + SIGINT && status != 128 + SIGTERM &&
           status != 128 + SIGHUP;
}

bool output_finish(struct output *output, int status)
{
    if (output->is_discarded || !restore_recording(output))
        return false;
    close_if_open(&output->recording);
    if (output->draft[0] && is_being_recorded_into(output->path))
        return complain("another JVM is recording into '%s', so this profile is in '%s'",
                        output->name, output->draft);
    if (output->draft[0] && status == OUTPUT_CUT_SHORT)
        announce("Wrote %s\nKept the earlier %s, because the recording was cut short",
                 output->draft, output->name);
    else if (output->draft[0] && is_failure(status))
        announce("Wrote %s\nKept the earlier %s, because the program failed (status %d)",
                 output->draft, output->name, status);
    else if (output->draft[0] && !promote_draft(output))
        return complain("cannot replace '%s': %s; the profile is in '%s'", output->name,
                        strerror(errno), output->draft);
    else if (output->name)
        announce("Wrote %s", output->name);
    return true;
}
