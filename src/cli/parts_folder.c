/* Only its owner can enter the folder, so each file in it is the part of one of our JVMs. */
#include "cli/parts_folder.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/files.h"
#include "common/message.h"
#include "common/part.h"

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
    const char *parent = temporary_folder();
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
        running += jvm != 0 && getsid(jvm) == getsid(0) && kill(jvm, signal) == 0;
    }
    return running;
}

static bool collect_part(const char *path, int fd, struct harvest *harvest)
{
    enum part_state state = part_state_of(path);
    harvest->jvms++;
    harvest->is_cut_short |= state == PART_CUT_SHORT;
    if (state == PART_IN_USE) {
        complain("JVM %d is left out: it is still running", part_writer(path));
        return true;
    }
    if (state == PART_ABANDONED)
        complain("a JVM failed to start, crashed or was killed: its last second may be missing");
    return fd < 0 || part_append(path, fd) ||
           complain("cannot collect a JVM's recording: %s", strerror(errno));
}

bool parts_folder_collect(const struct parts_folder *folder, int fd, struct harvest *harvest)
{
    bool ok = true;
    *harvest = (struct harvest){0};
    for (struct listing listing = {.folder = folder}; next_part(&listing);)
        ok = ok && collect_part(listing.path, fd, harvest);
    return ok;
}

void parts_folder_remove(const struct parts_folder *folder)
{
    for (struct listing listing = {.folder = folder}; next_part(&listing);)
        unlink(listing.path);
    part_withdraw_offer(folder->path);
    rmdir(folder->path);
}
