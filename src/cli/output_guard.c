#include "cli/output_guard.h"

#include <string.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "common/message.h"

/* A walk along a path, as the kernel would make it. */
struct trail {
    char reached[PATH_MAX]; /* with no links; "" is the root folder */
    char ahead[PATH_MAX];
    unsigned links;
};

/* Under an access list, the group's bits are the most that it grants to anyone. */
static bool can_change(const struct process *jvm, const char *path, const struct stat *step)
{
    bool has_list = lgetxattr(path, "system.posix_acl_access", NULL, 0) > 0;
    bool can_write =
        step->st_mode & S_IWOTH ||
        (step->st_mode & S_IWGRP && (has_list || process_is_in_group(jvm, step->st_gid)));
    return step->st_uid == jvm->uid ||
           (S_ISDIR(step->st_mode) && can_write && !(step->st_mode & S_ISVTX));
}

static void step_back(struct trail *trail)
{
    char *slash = strrchr(trail->reached, '/');
    if (slash)
        *slash = '\0';
}

static bool follow_link(struct trail *trail)
{
    enum { MOST_LINKS = 40 };
    char target[PATH_MAX];
    size_t rest = strlen(trail->ahead) + 1;
    ssize_t length = readlink(trail->reached, target, sizeof target);
    if (length <= 0 || (size_t)length + 1 + rest > sizeof target || ++trail->links > MOST_LINKS)
        return false;
    target[length] = '/';
    memcpy(target + length + 1, trail->ahead, rest);
    memcpy(trail->ahead, target, sizeof target);
    step_back(trail);
    if (target[0] == '/')
        trail->reached[0] = '\0';
    return true;
}

/* False if the path is too long. */
static bool step_forward(struct trail *trail)
{
    size_t length = strcspn(trail->ahead, "/");
    size_t used = strlen(trail->reached);
    if (used + length + 2 > sizeof trail->reached)
        return false;
    if (length == 2 && strncmp(trail->ahead, "..", 2) == 0)
        step_back(trail);
    else if (length > 1 || (length == 1 && trail->ahead[0] != '.'))
        sprintf(trail->reached + used, "/%.*s", (int)length, trail->ahead);
    const char *rest = trail->ahead + length + (trail->ahead[length] == '/');
    memmove(trail->ahead, rest, strlen(rest) + 1);
    return true;
}

/* A path that cannot be followed counts as controlled. If it is not, the trail ends where it leads.
 */
static bool is_controlled(struct trail *trail, const char *name, const struct process *jvm)
{
    char cwd[PATH_MAX] = "";
    *trail = (struct trail){0};
    if ((name[0] != '/' && !getcwd(cwd, sizeof cwd)) ||
        snprintf(trail->ahead, PATH_MAX, "%s/%s", cwd, name) >= PATH_MAX)
        return true;
    while (trail->ahead[0]) {
        struct stat step;
        if (!step_forward(trail))
            return true;
        if (lstat(trail->reached, &step) != 0)
            continue;
        if (can_change(jvm, trail->reached, &step) ||
            (S_ISLNK(step.st_mode) && !follow_link(trail)))
            return true;
    }
    return false;
}

static bool use_files_as(const struct process *jvm)
{
    setfsgid(jvm->gid);
    setfsuid(jvm->uid);
    return (process_lend_groups(jvm) && (uid_t)setfsuid(jvm->uid) == jvm->uid) ||
           complain("no permission to act as user %u: run surefoot as that user", jvm->uid);
}

bool prepare_guarded_output(struct output *output, const struct options *options,
                            const struct process *jvm)
{
    struct trail trail;
    if (!options->file || geteuid() != 0 || jvm->uid == 0)
        return output_prepare_for_recording(output, options);
    if (is_controlled(&trail, options->file, jvm))
        return use_files_as(jvm) &&
               (output_prepare_for_recording(output, options) ||
                complain("the JVM's user controls that path, so it is written with that user's "
                         "rights: choose another"));
    /* In a folder such as /tmp, anyone can add the last step at any time. */
    return output_prepare_for_recording(output, options) &&
           ((strcmp(output->path, trail.reached) == 0 &&
             !is_controlled(&trail, options->file, jvm)) ||
            complain("'%s' has just been made by someone else: choose another name",
                     options->file));
}
