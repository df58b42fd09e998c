#include "cli/target.h"

#include <dirent.h>
#include <errno.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/launch_line.h"
#include "cli/untrusted.h"
#include "common/message.h"

static bool is_number(const char *word)
{
    return *word && !word[strspn(word, "0123456789")];
}

static const char *user_name(uid_t uid)
{
    static char number[16];
    const struct passwd *user = getpwuid(uid);
    snprintf(number, sizeof number, "%u", uid);
    return user ? user->pw_name : number;
}

/* A script may run us right after `java ... &`. */
static bool read_when_settled(struct process *process)
{
    enum { STEP_US = 10000 };
    while (process_read_maps(process)) {
        if (process_is_jvm(process) || !process_is_young(process))
            return true;
        usleep(STEP_US);
        if (!process_refresh(process))
            break;
    }
    return false;
}

static bool complain_of_access(const struct process *process, const char *word)
{
    if (errno != EACCES && errno != EPERM)
        return complain("there is no process %s: 'surefoot list' shows the JVMs", word);
    if (geteuid() == 0 || geteuid() == process->uid)
        return complain("no permission to look into process %s: run surefoot as root, with the "
                        "capability CAP_SYS_PTRACE",
                        word);
    return complain("no permission: process %s belongs to user %s, so run surefoot as that user or "
                    "as root",
                    word, user_name(process->uid));
}

static bool open_jvm(struct process *jvm, const char *word)
{
    long pid = strtol(word, NULL, 10);
    if (!process_open(jvm, pid <= INT_MAX ? (pid_t)pid : 0))
        return complain_of_access(jvm, word);
    if (jvm->leader != jvm->pid)
        return complain("%s is a thread: give its process, %d", word, jvm->leader);
    errno = EACCES;
    if ((geteuid() != 0 && geteuid() != jvm->uid) || !read_when_settled(jvm))
        return complain_of_access(jvm, word);
    return process_is_jvm(jvm) ||
           complain("process %s is not a JVM: 'surefoot list' shows those that are", word);
}

static void print_row(FILE *out, const struct process *jvm, const char *name)
{
    fprintf(out, "%7d  %-12s %-6s ", jvm->pid, user_name(jvm->uid),
            jvm->has_agent ? "loaded" : "-");
    print_untrusted_name(out, name);
}

/* Prints a row for each JVM that answers to `wanted`, or for all if that is NULL. Returns how many
 * there are, and leaves the first open in `first`. */
static size_t scan(const char *wanted, FILE *out, struct process *first)
{
    size_t count = 0;
    fprintf(out, "%7s  %-12s %-6s %s\n", "PID", "USER", "AGENT", "NAME");
    DIR *proc = opendir("/proc");
    for (const struct dirent *entry; proc && (entry = readdir(proc));) {
        if (!is_number(entry->d_name))
            continue;
        struct process process;
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        char *name = process_open(&process, pid) ? main_name_of(&process) : NULL;
        bool is_read = name && (wanted ? name_matches(name, wanted) && read_when_settled(&process)
                                       : process.threads > 1 && process_read_maps(&process));
        bool is_match = is_read && process_is_jvm(&process);
        if (is_match)
            print_row(out, &process, name);
        if (is_match && count++ == 0)
            *first = process;
        else
            process_close(&process);
        free(name);
    }
    if (proc)
        closedir(proc);
    return count;
}

static bool open_named_jvm(struct process *jvm, const char *name)
{
    char *rows = NULL;
    size_t size;
    FILE *out = open_memstream(&rows, &size);
    if (!out)
        return complain("out of memory");
    size_t count = scan(name, out, jvm);
    fclose(out);
    if (count == 0)
        complain(
            "no JVM%s is named '%s': see 'surefoot list'; to run a command, put '--' before it",
            geteuid() == 0 ? "" : " of yours", name);
    if (count > 1) {
        complain("%zu JVMs are named '%s': give the PID of one", count, name);
        fputs(rows, stderr);
    }
    free(rows);
    return count == 1;
}

bool target_find(struct process *jvm, const char *word)
{
    if (!(is_number(word) ? open_jvm(jvm, word) : open_named_jvm(jvm, word)))
        return false;
    return !jvm->is_openj9 ||
           complain("JVM %d is OpenJ9: Surefoot needs HotSpot, as in any OpenJDK build", jvm->pid);
}

int list_jvms(void)
{
    struct process first;
    if (scan(NULL, stdout, &first))
        process_close(&first);
    if (fflush(stdout) == 0)
        return EXIT_SUCCESS;
    complain("cannot print the list: %s", strerror(errno));
    return EXIT_FAILURE;
}
