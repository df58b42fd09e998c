/* The call is checked in full before either recording is read. */
#include "cli/diff.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/input.h"
#include "cli/own_process.h"
#include "common/files.h"
#include "common/message.h"
#include "report/comparison_text.h"
#include "report/html.h"

enum { EXIT_SLOWER = 3 };

struct input {
    const char *path;
    int fd;
    struct profile *chain;
};

static bool check_options(const struct options *options)
{
    if (options->file && !options_file_ends_with(options, ".txt") &&
        !options_file_ends_with(options, ".html"))
        return complain("diff cannot write '%s': end the name with .html or .txt", options->file);
    return __builtin_popcount(options->events) <= 1 ||
           complain("diff compares one event: give -e just one");
}

static bool open_input(struct input *input, const struct options *options)
{
    input->fd = input_open(input->path, options->file);
    return input->fd >= 0;
}

static bool load_input(struct input *input, const struct options *options)
{
    input->chain =
        input_load(input->fd, input->path, (struct selection){.keeps_runs = true}, options);
    return input->chain != NULL;
}

static bool choose_event(const struct input inputs[SIDE_COUNT], struct comparison *comparison)
{
    for (const struct profile *before = inputs[BEFORE].chain; before; before = before->next) {
        for (const struct profile *after = inputs[AFTER].chain; after; after = after->next) {
            if (before->event == after->event) {
                comparison->profiles[BEFORE] = before;
                comparison->profiles[AFTER] = after;
                return true;
            }
        }
    }
    complain("'%s' has only %s samples, and '%s' only %s: record both with the same -e",
             inputs[BEFORE].path, profile_events_listed(inputs[BEFORE].chain).text,
             inputs[AFTER].path, profile_events_listed(inputs[AFTER].chain).text);
    return false;
}

static bool compare(const struct input inputs[SIDE_COUNT], const struct options *options,
                    struct comparison *comparison)
{
    if (!choose_event(inputs, comparison))
        return false;
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        const struct profile *profile = comparison->profiles[side];
        if (!profile->samples)
            return complain("'%s' has no %s samples to compare: record for longer, or give -e",
                            inputs[side].path, event_name(profile->event));
        if (profile->is_partial && options->may_fail)
            return complain("'%s' is not whole, so --fail-above cannot judge it",
                            inputs[side].path);
        comparison->files[side] = profile_text(inputs[side].chain, inputs[side].path);
        comparison->operations[side] = (double)options->operations[side];
    }
    comparison->most_drift = (double)options->drift_ppm / 1e6;
    return (comparison->files[BEFORE] && comparison->files[AFTER] && comparison_make(comparison)) ||
           complain("cannot compare the recordings: out of memory");
}

static bool write_page(const void *comparison, FILE *out)
{
    return html_write_comparison(comparison, out);
}

static bool write_table(const void *comparison, FILE *out)
{
    comparison_write_text(comparison, false, out);
    return true;
}

static bool present(const struct comparison *comparison, const struct options *options,
                    struct output *output)
{
    if (!options->file) {
        comparison_write_text(comparison, true, stdout);
        return (fflush(stdout) == 0 && !ferror(stdout)) ||
               complain("cannot print the table: %s", strerror(errno));
    }
    bool is_page = options_file_ends_with(options, ".html");
    if (!output_write_contents(output,
                               (struct contents){is_page ? write_page : write_table, comparison}))
        return false;
    comparison_write_text(comparison, true, stderr);
    return output_finish(output, 0);
}

static int status_of(const struct comparison *comparison, const struct options *options)
{
    double percent = 100 * comparison->real_change / comparison->whole.self[BEFORE];
    double limit = (double)options->fail_above_ppm / 1e4;
    if (!options->may_fail || percent <= limit)
        return EXIT_SUCCESS;
    complain("the real change is %+.1f%%, which is above %g%%", percent, limit);
    return EXIT_SLOWER;
}

int diff_recordings(const struct options *options, const char *before, const char *after)
{
    struct input inputs[SIDE_COUNT] = {{before, -1, NULL}, {after, -1, NULL}};
    struct comparison comparison = {0};
    struct output output;
    int status = EXIT_FAILURE;
    if (options->file)
        survive_closed_pipes();
    if (!check_options(options) || !open_input(&inputs[BEFORE], options) ||
        !open_input(&inputs[AFTER], options) || !output_prepare(&output, options->file))
        status = EXIT_WRONG_CALL;
    else if (load_input(&inputs[BEFORE], options) && load_input(&inputs[AFTER], options) &&
             compare(inputs, options, &comparison) && present(&comparison, options, &output))
        status = status_of(&comparison, options);
    comparison_clear(&comparison);
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        close_if_open(&inputs[side].fd);
        profile_free(inputs[side].chain);
    }
    return status;
}
