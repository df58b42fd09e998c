#include "common/options.h"

#include <fnmatch.h>
#include <string.h>

#include "common/message.h"

enum { DEFAULT_INTERVAL_NS = 10000000 };

const struct options default_options = {
    .depth = 8192,
    .drift_ppm = 200000,
    .memory_limit = 64 << 20,
};

unsigned options_events(const struct options *options)
{
    return (options->events ? options->events : 1U << JFR_CPU) |
           (options->intervals[JFR_WALL] ? 1U << JFR_WALL : 0);
}

uint64_t options_interval(const struct options *options, enum jfr_event event)
{
    if (!(options_events(options) & 1U << event))
        return 0;
    const uint64_t *given = options->intervals;
    if (given[event])
        return given[event];
    /* The JVM has one sampler of objects. */
    if ((event == JFR_ALLOC || event == JFR_LIVE) && (given[JFR_ALLOC] || given[JFR_LIVE]))
        return given[JFR_ALLOC] ? given[JFR_ALLOC] : given[JFR_LIVE];
    if (event_is_weighed(event))
        return event_kinds[event].default_interval;
    return options->interval_ns ? options->interval_ns : DEFAULT_INTERVAL_NS;
}

bool options_want_thread(const struct options *options, const char *name)
{
    return !options->thread || fnmatch(options->thread, name, 0) == 0;
}

bool options_file_ends_with(const struct options *options, const char *extension)
{
    const char *dot = options->file ? strrchr(options->file, '.') : NULL;
    return dot && strcmp(dot, extension) == 0;
}

bool options_fit_file(const struct options *options)
{
    return __builtin_popcount(options_events(options)) == 1 ||
           !options_file_ends_with(options, ".collapsed");
}

bool options_check(const struct options *options)
{
    if (!options_fit_file(options))
        return complain("a .collapsed file holds one event: record to a .jfr file, and then use "
                        "'surefoot report -e EVENT'");
    if (options->interval_ns && !(options_events(options) & (1U << JFR_CPU | 1U << JFR_WALL)))
        return complain("interval is for cpu and wall: give any other event its own, as in "
                        "alloc:64k or page-faults:10");
    const uint64_t *given = options->intervals;
    if (given[JFR_ALLOC] && given[JFR_LIVE] && given[JFR_ALLOC] != given[JFR_LIVE])
        return complain("alloc and live share one interval: give it once, as in alloc:64k+live");
    if (options_rotate(options) && !options_file_ends_with(options, ".jfr"))
        return complain("loop and filesize need a file that ends in .jfr");
    if (options->kept_files && !options_rotate(options))
        return complain("keep needs loop or filesize, which say when a new file begins");
    return true;
}
