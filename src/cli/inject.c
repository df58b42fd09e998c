/* `java` gets the agent as its first argument, which leaves its output and the JVMs that it starts
 * as they were. Any other command gets it through JAVA_TOOL_OPTIONS, which every JVM obeys. */
#include "cli/inject.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "common/agent_options.h"
#include "common/message.h"

#define AGENT_FILE "libsurefoot-agent.so"

/* The build names the folders, from the command's own: first the one that it would install to. */
static bool find_agent_from(const char *command_folder, char agent[PATH_MAX])
{
    static const char *const folders[] = {SUREFOOT_AGENT_FOLDERS};
    char path[2 * PATH_MAX];
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        snprintf(path, sizeof path, "%s/%s/" AGENT_FILE, command_folder, folders[i]);
        if (realpath(path, agent))
            return true;
    }
    return complain("cannot find the agent at '%s/%s/" AGENT_FILE "': keep the command in its "
                    "tree, and make a symbolic link to it",
                    command_folder, folders[0]);
}

bool find_agent(char agent[PATH_MAX])
{
    char command[PATH_MAX];
    if (!realpath("/proc/self/exe", command))
        return complain("cannot read /proc/self/exe: %s", strerror(errno));
    *strrchr(command, '/') = '\0';
    if (!find_agent_from(command, agent))
        return false;
    if (strchr(agent, '='))
        return complain("a JVM cannot load '%s': move it to a path without '='", agent);
    return true;
}

static char *make_flag(const char *agent, const struct options *options)
{
    char *flag = NULL;
    size_t size;
    FILE *out = open_memstream(&flag, &size);
    if (!out)
        return NULL;
    fprintf(out, "-agentpath:%s=", agent);
    options_write_agent(options, out);
    fclose(out);
    return flag;
}

/* A JVM splits the variable at spaces, except between quotes. It knows no escapes, but it joins
 * quoted pieces that touch, as a shell does. */
static bool add_to_environment(const char *flag)
{
    char *value = NULL;
    size_t size;
    FILE *out = open_memstream(&value, &size);
    if (!out)
        return false;
    const char *present = getenv("JAVA_TOOL_OPTIONS");
    fprintf(out, "%s%s'", present ? present : "", present ? " " : "");
    for (; *flag; flag++)
        fprintf(out, *flag == '\'' ? "'\"%c\"'" : "%c", *flag);
    fputc('\'', out);
    bool ok = fclose(out) == 0 && setenv("JAVA_TOOL_OPTIONS", value, true) == 0;
    free(value);
    return ok;
}

/* A copy of `command`, with `first_argument` after its name unless that is NULL. */
static char **copy_command(char **command, char *first_argument)
{
    size_t count = 1;
    while (command[count])
        count++;
    char **copy = calloc(count + 2, sizeof *copy);
    if (copy) {
        copy[0] = command[0];
        copy[1] = first_argument;
        memcpy(copy + (first_argument ? 2 : 1), command + 1, (count - 1) * sizeof *copy);
    }
    return copy;
}

bool is_java_itself(char **command)
{
    return strcmp(basename(command[0]), "java") == 0;
}

bool inject_agent(struct injection *injection, char **command, const struct options *options)
{
    *injection = (struct injection){0};
    char agent[PATH_MAX];
    if (!find_agent(agent))
        return false;
    bool is_java = is_java_itself(command);
    injection->flag = make_flag(agent, options);
    injection->command = copy_command(command, is_java ? injection->flag : NULL);
    return (injection->flag && injection->command &&
            (is_java || add_to_environment(injection->flag))) ||
           complain("out of memory");
}

void injection_free(struct injection *injection)
{
    free(injection->command);
    free(injection->flag);
}
