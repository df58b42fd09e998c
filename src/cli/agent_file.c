#include "cli/agent_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "cli/inject.h"
#include "common/files.h"
#include "common/message.h"

bool agent_file_open(struct agent_file *file)
{
    file->copy_folder = -1;
    if (!find_agent(file->path))
        return false;
    file->original = open(file->path, O_RDONLY | O_CLOEXEC);
    return file->original >= 0 || complain("cannot read '%s': %s", file->path, strerror(errno));
}

static bool allows_code(int folder)
{
    struct statvfs mount;
    return fstatvfs(folder, &mount) == 0 && !(mount.f_flag & ST_NOEXEC);
}

static bool sees_original(const struct agent_file *file, const struct premises *premises)
{
    const char *name = basename(file->path);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s.", (int)(name - file->path), file->path);
    int folder = premises_open_folder(premises, path);
    struct stat ours, theirs;
    bool is_seen = allows_code(folder) && fstat(file->original, &ours) == 0 &&
                   fstatat(folder, name, &theirs, AT_SYMLINK_NOFOLLOW) == 0 &&
                   ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino &&
                   faccessat(folder, name, R_OK, 0) == 0;
    close_if_open(&folder);
    return is_seen;
}

/* A third user who could replace the copy could run code in the JVM. */
static bool is_safe_from_others(int folder, const struct premises *premises)
{
    struct stat status, root; /* in a container, root may have another uid */
    return fstat(folder, &status) == 0 && fstat(premises->root, &root) == 0 &&
           (status.st_uid == geteuid() || status.st_uid == root.st_uid) &&
           (status.st_mode & S_ISVTX || !(status.st_mode & (S_IWGRP | S_IWOTH)));
}

/* Takes over `folder`, which the JVM knows as `path`. */
static bool copy_into(struct agent_file *file, const struct premises *premises, int folder,
                      const char *path)
{
    uint64_t unique;
    int copy = -1;
    if (allows_code(folder) && is_safe_from_others(folder, premises) &&
        getrandom(&unique, sizeof unique, 0) > 0) {
        snprintf(file->path, sizeof file->path, "%s/libsurefoot-agent-%016" PRIx64 ".so", path,
                 unique);
        copy = openat(folder, basename(file->path), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                      S_IRUSR | S_IXUSR);
    }
    if (copy < 0) {
        close_if_open(&folder);
        return false;
    }
    file->copy_folder = folder;
    bool is_copied = append_file(file->original, UINT64_MAX, copy);
    if (close(copy) == 0 && is_copied)
        return true;
    agent_file_remove_copy(file);
    return false;
}

bool agent_file_place(struct agent_file *file, const struct premises *premises)
{
    static const char *const folders[] = {"/tmp", "/var/tmp", "/dev/shm"};
    if (sees_original(file, premises))
        return true;
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
        if (copy_into(file, premises, premises_open_folder(premises, folders[i]), folders[i]))
            return true;
    return copy_into(file, premises, dup(premises->cwd), "/proc/self/cwd") ||
           complain("JVM %d cannot see the agent, and there is no place for a copy: its /tmp, "
                    "/var/tmp, /dev/shm and working folder are all noexec, full or not writable. "
                    "Mount one of them with exec, or start the JVM with -agentpath",
                    premises->jvm->pid);
}

void agent_file_remove_copy(struct agent_file *file)
{
    if (file->copy_folder >= 0)
        unlinkat(file->copy_folder, basename(file->path), 0);
    close_if_open(&file->copy_folder);
}
