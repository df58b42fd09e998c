#include "cli/launch_line.h"

#include <stdlib.h>
#include <string.h>

/* Strings that lie end to end, as in /proc/PID/cmdline. */
struct words {
    char *first, *end;
};

static struct words read_words(const struct process *process, const char *file)
{
    size_t size;
    char *text = read_file_in(process->folder, file, &size);
    return (struct words){text, text ? text + size : NULL};
}

static char *after(char *word)
{
    return word + strlen(word) + 1;
}

static bool begins_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool takes_next_word(const char *option)
{
    static const char *const options[] = {"-cp",
                                          "-classpath",
                                          "--class-path",
                                          "-p",
                                          "--module-path",
                                          "--add-modules",
                                          "--upgrade-module-path",
                                          "--limit-modules",
                                          "--add-exports",
                                          "--add-opens",
                                          "--add-reads",
                                          "--patch-module",
                                          "--source",
                                          "--enable-native-access"};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++)
        if (strcmp(option, options[i]) == 0)
            return true;
    return false;
}

/* The word of `java`'s arguments that names the program, or their end. */
static char *find_main_word(struct words line)
{
    char *word = after(line.first);
    while (word < line.end && (*word == '-' || *word == '@') && !begins_with(word, "--module=")) {
        bool has_value = takes_next_word(word);
        word = after(word);
        if (has_value && word < line.end)
            word = after(word);
    }
    return word < line.end ? word : line.end;
}

char *main_name_of(const struct process *process)
{
    struct words line = read_words(process, "cmdline");
    if (!line.first)
        return NULL;
    const char *name = basename(line.first);
    const char *word = strcmp(name, "java") == 0 ? find_main_word(line) : line.end;
    if (word < line.end)
        name = begins_with(word, "--module=") ? strchr(word, '=') + 1 : word;
    char *copy = strdup(name);
    free(line.first);
    return copy;
}

bool name_matches(const char *main_name, const char *wanted)
{
    const char *name = basename(main_name); /* which also drops a module */
    const char *dot = strrchr(name, '.');
    if (strcmp(main_name, wanted) == 0 || strcmp(name, wanted) == 0)
        return true;
    if (dot && (strcmp(dot, ".jar") == 0 || strcmp(dot, ".war") == 0 || strcmp(dot, ".java") == 0))
        return strlen(wanted) == (size_t)(dot - name) && begins_with(name, wanted);
    return dot && strcmp(dot + 1, wanted) == 0;
}

struct search {
    const char *flag, *opposite;
    bool is_on;
};

static void search_word(struct search *search, const char *word)
{
    if (strcmp(word, search->flag) == 0 || strcmp(word, search->opposite) == 0)
        search->is_on = strcmp(word, search->flag) == 0;
}

static void search_variable(struct search *search, const struct process *process, const char *start)
{
    struct words environment = read_words(process, "environ");
    char *entry = environment.first;
    while (entry < environment.end && !begins_with(entry, start))
        entry = after(entry);
    for (char *rest = entry < environment.end ? entry + strlen(start) : NULL; rest;)
        search_word(search, strsep(&rest, " \t\n'\""));
    free(environment.first);
}

/* In the order in which the JVM applies them. The JDK's tools pass on what follows -J. */
bool was_launched_with(const struct process *process, const char *flag, const char *opposite)
{
    struct search search = {flag, opposite, false};
    search_variable(&search, process, "JAVA_TOOL_OPTIONS=");
    search_variable(&search, process, "JDK_JAVA_OPTIONS=");
    struct words line = read_words(process, "cmdline");
    if (line.first && strcmp(basename(line.first), "java") == 0)
        line.end = find_main_word(line);
    for (char *word = line.first; word < line.end; word = after(word))
        search_word(&search, begins_with(word, "-J") ? word + 2 : word);
    free(line.first);
    search_variable(&search, process, "_JAVA_OPTIONS=");
    return search.is_on;
}
