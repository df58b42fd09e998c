/* The lock is a POSIX record lock: it names its holder, and ends with it however that dies. */
#include "report/part.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "report/collapsed.h"

#define FINISHED ".done"

bool part_begin(struct part *part, const char *folder)
{
    snprintf(part->path, sizeof part->path, "%s/jvm-XXXXXX", folder);
    int fd = mkostemp(part->path, O_CLOEXEC);
    if (fd < 0)
        return false;
    struct flock whole_file = {.l_type = F_WRLCK};
    part->file = fcntl(fd, F_SETLK, &whole_file) == 0 ? fdopen(fd, "w") : NULL;
    if (!part->file)
        close(fd);
    return part->file != NULL;
}

bool part_finish(struct part *part, const struct profile *profile)
{
    char finished[sizeof part->path + sizeof FINISHED];
    snprintf(finished, sizeof finished, "%s" FINISHED, part->path);
    /* Closing drops the lock, so the new name comes first. */
    bool ok = fwrite(&profile->facts, sizeof profile->facts, 1, part->file) == 1 &&
              collapsed_write(profile, part->file) && fflush(part->file) == 0 &&
              !ferror(part->file) && rename(part->path, finished) == 0;
    return fclose(part->file) == 0 && ok;
}

bool part_is_finished(const char *path)
{
    const char *suffix = strrchr(path, '.');
    return suffix && strcmp(suffix, FINISHED) == 0;
}

pid_t part_writer(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    struct flock lock = {.l_type = F_RDLCK};
    bool held = fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close(fd);
    return held && lock.l_pid > 0 ? lock.l_pid : 0;
}

bool part_read(struct profile *profile, const char *path)
{
    FILE *in = fopen(path, "re");
    if (!in)
        return false;
    struct profile_facts facts;
    errno = EBADMSG; /* fread() sets none at the end of the file */
    bool ok = fread(&facts, sizeof facts, 1, in) == 1 && collapsed_read(profile, in);
    if (ok)
        profile_add_facts(profile, &facts);
    fclose(in);
    return ok;
}
