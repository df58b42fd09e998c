/* Only its owner can enter the folder, so each file in it is the part of one of our JVMs. */
#include "cli/parts_folder.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/message.h"
#include "report/part.h"

struct listing {
    const struct parts_folder *folder;
    DIR *entries; /* opened by the first next_part(), and closed by the last */
    char path[PATH_MAX + 1 + NAME_MAX];
};

static bool next_part(struct listing *listing)
{
    if (!listing->entries)
        listing->entries = opendir(listing->folder->path);
    if (!listing->entries)
        return false;
    for (const struct dirent *entry; (entry = readdir(listing->entries));) {
        snprintf(listing->path, sizeof listing->path, "%s/%s", listing->folder->path,
                 entry->d_name);
        if (entry->d_name[0] != '.')
            return true;
    }
    closedir(listing->entries);
    return false;
}

bool parts_folder_create(struct parts_folder *folder)
{
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = P_tmpdir;
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/surefoot-XXXXXX", parent);
    return (mkdtemp(pattern) && realpath(pattern, folder->path)) ||
           complain("cannot make a folder in '%s': %s; set TMPDIR to a writable folder", parent,
                    strerror(errno));
}

size_t parts_folder_signal_jvms(const struct parts_folder *folder, int signal)
{
    size_t running = 0;
    for (struct listing listing = {.folder = folder}; next_part(&listing);) {
        pid_t jvm = part_writer(listing.path);
        running += jvm != 0 && kill(jvm, signal) == 0;
    }
    return running;
}

static bool collect_part(struct profile *profile, const char *path)
{
    if (part_is_finished(path))
        return part_read(profile, path) || complain("cannot read '%s': %s", path, strerror(errno));
    pid_t jvm = part_writer(path);
    if (jvm)
        complain("JVM %d is left out: it is still running, and its profile comes at its exit", jvm);
    else
        complain("a JVM is left out: it failed to start, crashed or was killed");
    return true;
}

bool parts_folder_collect(const struct parts_folder *folder, struct profile *profile,
                          size_t *jvms_started)
{
    bool ok = true;
    *jvms_started = 0;
    for (struct listing listing = {.folder = folder}; next_part(&listing); ++*jvms_started)
        ok = ok && collect_part(profile, listing.path);
    return ok;
}

void parts_folder_remove(const struct parts_folder *folder)
{
    for (struct listing listing = {.folder = folder}; next_part(&listing);)
        unlink(listing.path);
    rmdir(folder->path);
}
