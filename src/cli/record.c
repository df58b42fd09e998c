/* The JVMs leave their parts in a private folder, and this process joins them. So it knows whether
 * there is a profile, and how the command as a whole ended. */
#include "cli/record.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/child.h"
#include "cli/inject.h"
#include "cli/input.h"
#include "cli/parts_folder.h"
#include "common/message.h"
#include "common/part.h"
#include "common/perf_event.h"
#include "report/output.h"

/* A script that is interrupted can end before its JVM has written the profile. */
static void wait_for_jvms(const struct parts_folder *folder, const struct child *child)
{
    enum { GRACE_MS = 10000, STEP_MS = 20 };
    int signal = child->passed_on_signal;
    for (int waited = 0; waited < GRACE_MS; waited += STEP_MS, signal = 0)
        if (parts_folder_signal_jvms(folder, signal) == 0 || !child_pause(STEP_MS))
            return;
}

struct job {
    char **command;
    struct options options; /* as the agent gets them */
    struct parts_folder folder;
    struct output output;
    int recording; /* the file that the parts are joined in, or -1 for a series */
};

/* Leaves a .jfr output in place, unless it holds nothing. */
static bool report(struct job *job, int status)
{
    bool is_empty = lseek(job->recording, 0, SEEK_END) == 0;
    struct profile *profile = is_empty ? NULL : load_own_recording(job->recording, &job->output);
    if (is_empty || (profile && !profile_any_has_samples(profile) && status != 0)) {
        profile_free(profile);
        output_discard(&job->output);
        return complain("no profile: '%s' ended before the first sample", job->command[0]);
    }
    bool ok = profile && output_write(&job->output, profile) && output_finish(&job->output, status);
    profile_free(profile);
    return ok;
}

static bool collect(struct job *job, int status)
{
    struct harvest harvest;
    bool is_whole =
        parts_folder_collect(&job->folder, job->recording, &harvest) && !harvest.is_cut_short;
    if (harvest.jvms == 0) {
        output_discard(&job->output);
        return complain("no profile: '%s' started no JVM that loaded the agent", job->command[0]);
    }
    if (job->recording >= 0)
        return report(job, is_whole || status != 0 ? status : EXIT_FAILURE) && is_whole;
    output_announce_series(&job->output);
    return is_whole;
}

static int run(struct job *job, char **injected_command)
{
    struct child child;
    if (!child_run(&child, injected_command)) {
        output_discard(&job->output);
        return EXIT_WRONG_CALL;
    }
    if (child.was_interrupted)
        wait_for_jvms(&job->folder, &child);
    bool written = collect(job, child.status);
    return child.status != 0 || written ? child.status : EXIT_FAILURE;
}

/* A single JVM records straight into a .jfr output, which then outlives even a kill of us both. */
static bool open_recording(struct job *job)
{
    job->recording = -1;
    if (options_rotate(&job->options))
        return true;
    job->recording = output_open_recording(&job->output);
    if (job->recording < 0)
        return false;
    if (!output_is_recording(&job->output) || !is_java_itself(job->command) ||
        part_offer(job->folder.path, output_recording_path(&job->output)))
        return true;
    complain("cannot make a link in '%s': %s", job->folder.path, strerror(errno));
    output_discard(&job->output);
    return false;
}

int record(const struct options *options, char **command)
{
    struct job job = {.command = command, .options = *options};
    if (!options_check(options) || !perf_events_check(options_events(options)) ||
        !output_prepare_for_recording(&job.output, options))
        return EXIT_WRONG_CALL;
    if (!parts_folder_create(&job.folder))
        return EXIT_FAILURE;
    job.options.parts = job.folder.path;
    job.options.file = options_rotate(options) ? job.output.path : NULL;

    struct injection injection;
    int status = EXIT_FAILURE;
    if (inject_agent(&injection, command, &job.options) && open_recording(&job))
        status = run(&job, injection.command);
    injection_free(&injection);
    parts_folder_remove(&job.folder);
    return status;
}
