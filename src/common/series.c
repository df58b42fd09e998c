#include "common/series.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "common/files.h"

#define EXTENSION ".jfr"
#define DIGIT "[0-9]"
#define DIGITS_6 DIGIT DIGIT DIGIT DIGIT DIGIT DIGIT
#define SUFFIX_PATTERN "-" DIGIT DIGIT DIGITS_6 "T" DIGITS_6 "Z-" DIGIT "*-" DIGITS_6 "*" EXTENSION

/* The length of `name` without its extension. */
static int stem_length(const char *name)
{
    const char *dot = strrchr(basename(name), '.');
    return (int)(dot ? (size_t)(dot - name) : strlen(name));
}

static bool is_of_series(const char *file, const char *series)
{
    size_t length = (size_t)stem_length(series);
    return strncmp(file, series, length) == 0 && fnmatch(SUFFIX_PATTERN, file + length, 0) == 0;
}

static void delete_if_finished(const char *folder, const char *file)
{
    char path[PATH_MAX + NAME_MAX + 1];
    snprintf(path, sizeof path, "%s%s", folder, file);
    if (!is_being_recorded_into(path))
        unlink(path);
}

static int by_name(const struct dirent **left, const struct dirent **right)
{
    return strcmp((*left)->d_name, (*right)->d_name); /* alphasort() obeys the host's locale */
}

static void delete_oldest(const char *path, uint64_t kept)
{
    char folder[PATH_MAX];
    const char *series = basename(path);
    snprintf(folder, sizeof folder, "%.*s", (int)(series - path), path);
    struct dirent **files = NULL;
    uint64_t newer = 0;
    for (int i = scandir(folder, &files, NULL, by_name) - 1; i >= 0; i--) {
        if (is_of_series(files[i]->d_name, series) && newer++ >= kept)
            delete_if_finished(folder, files[i]->d_name);
        free(files[i]);
    }
    free(files);
}

struct series_pattern series_pattern(const char *path)
{
    struct series_pattern pattern;
    snprintf(pattern.text, sizeof pattern.text, "%.*s-*" EXTENSION, stem_length(path), path);
    return pattern;
}

int series_open(const char *path, pid_t pid, uint64_t number, uint64_t kept)
{
    char start[sizeof "20270103T021205Z"];
    char name[PATH_MAX + 64];
    struct tm utc;
    strftime(start, sizeof start, "%Y%m%dT%H%M%SZ", gmtime_r(&(time_t){time(NULL)}, &utc));
    snprintf(name, sizeof name, "%.*s-%s-%d-%06" PRIu64 EXTENSION, stem_length(path), path, start,
             pid, number);
    int fd = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return -1;
    flock(fd, LOCK_EX | LOCK_NB);
    if (kept)
        delete_oldest(path, kept);
    return fd;
}
