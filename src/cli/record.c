/* The JVMs leave their parts in a private folder, and only this process writes the output file. So
 * it knows whether there is a profile, and how the command as a whole ended. */
#include "cli/record.h"

#include <stdlib.h>

#include "cli/child.h"
#include "cli/inject.h"
#include "cli/parts_folder.h"
#include "common/message.h"
#include "report/output.h"

/* A script that is interrupted can end before its JVM has written the profile. */
static void wait_for_jvms(const struct parts_folder *folder, const struct child *child)
{
    enum { PATIENCE_MS = 10000, STEP_MS = 20 };
    int signal = child->passed_on_signal;
    for (int waited = 0; waited < PATIENCE_MS; waited += STEP_MS, signal = 0)
        if (parts_folder_signal_jvms(folder, signal) == 0 || !child_pause(STEP_MS))
            return;
}

static bool has_profile(const struct profile *profile, size_t jvms_started, const char *command,
                        int status)
{
    if (jvms_started == 0)
        return complain("no profile: '%s' started no JVM that loaded the agent", command);
    if (profile->facts.jvms == 0)
        return complain("no profile: no JVM finished one");
    if (profile->samples == 0 && status != 0)
        return complain("no profile: '%s' failed before the first sample", command);
    return true;
}

static bool report(const struct parts_folder *folder, struct output *output, const char *command,
                   int status)
{
    struct profile *profile = profile_new();
    if (!profile)
        return complain("out of memory");
    size_t jvms_started;
    bool ok = parts_folder_collect(folder, profile, &jvms_started) &&
              has_profile(profile, jvms_started, command, status) &&
              output_write(output, profile) && output_finish(output, status);
    profile_free(profile);
    return ok;
}

static int run(char **command, const struct parts_folder *folder, struct output *output)
{
    struct child child;
    if (!child_run(&child, command))
        return EXIT_WRONG_CALL;
    if (child.was_interrupted)
        wait_for_jvms(folder, &child);
    bool written = report(folder, output, command[0], child.status);
    return child.status != 0 || written ? child.status : EXIT_FAILURE;
}

int record(const struct options *options, char **command)
{
    struct output output;
    if (!output_prepare(&output, options->file))
        return EXIT_WRONG_CALL;
    struct parts_folder folder;
    if (!parts_folder_create(&folder))
        return EXIT_FAILURE;

    struct injection injection;
    int status = EXIT_FAILURE;
    if (inject_agent(&injection, command, options, folder.path))
        status = run(injection.command, &folder, &output);
    injection_free(&injection);
    parts_folder_remove(&folder);
    return status;
}
