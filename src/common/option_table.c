/* Each parser checks its value in full, so that a mistake is caught before any work starts. */
#include "common/option_table.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/message.h"
#include "common/quantity.h"

static bool parse_interval_of(struct options *options, enum jfr_event event, const char *value)
{
    static const struct quantity ranges[] = {
        [UNIT_SAMPLES] = {NULL, MEASURE_TIME, "50ms", "100us", "60s"},
        [UNIT_BYTES] = {NULL, MEASURE_SIZE, "512k", "1k", "1g"},
        [UNIT_NANOSECONDS] = {NULL, MEASURE_TIME, "100us", "0", "60s"},
        [UNIT_EVENTS] = {NULL, MEASURE_COUNT, "1000", "1", "1000000000000"},
    };
    struct quantity range = ranges[event_kinds[event].unit];
    range.name = event_name(event);
    if (event_kinds[event].default_interval > 100000 && event >= JFR_FIRST_COUNTER)
        range.least = "1000"; /* or the thread would do nothing but take signals */
    uint64_t *interval = &options->intervals[event];
    if (!parse_quantity(&range, value, interval))
        return false;
    *interval = *interval ? *interval : 1; /* lock:0 takes every wait, but here 0 means none */
    return true;
}

/* `text` begins with "NAME" or "NAME:INTERVAL", of this length. */
static bool add_event(struct options *options, const char *text, size_t length)
{
    int name_length = (int)strcspn(text, ",+:");
    bool is_ctimer = name_length == strlen("ctimer") && strncmp(text, "ctimer", name_length) == 0;
    enum jfr_event event = is_ctimer ? JFR_CPU : event_named(text, (size_t)name_length);
    if (event == JFR_EVENT_COUNT)
        return complain("unknown event '%.*s': use cpu, ctimer, wall, alloc, live, lock, or one of "
                        "the perf events %s",
                        name_length, text, events_listed(COUNTER_EVENTS).text);
    options->events |= 1U << event;
    options->timers_only |= is_ctimer;
    if (text[name_length] != ':')
        return true;
    char interval[32];
    snprintf(interval, sizeof interval, "%.*s", (int)length - name_length - 1,
             text + name_length + 1);
    return parse_interval_of(options, event, interval);
}

static bool parse_event(struct options *options, const char *value)
{
    do {
        size_t length = strcspn(value, ",+");
        if (!add_event(options, value, length))
            return false;
        value += length;
    } while (*value++);
    return true;
}

static bool parse_wall(struct options *options, const char *value)
{
    return parse_interval_of(options, JFR_WALL, value);
}

static bool parse_alloc(struct options *options, const char *value)
{
    options->events |= 1U << JFR_ALLOC;
    return parse_interval_of(options, JFR_ALLOC, value);
}

static bool parse_live(struct options *options, const char *value)
{
    options->events |= 1U << JFR_LIVE;
    return !value || complain("option 'live' takes no value");
}

static bool parse_lock(struct options *options, const char *value)
{
    options->events |= 1U << JFR_LOCK;
    return parse_interval_of(options, JFR_LOCK, value);
}

#define QUANTITY_PARSER(member, ...)                                                               \
    static bool parse_##member(struct options *options, const char *value)                         \
    {                                                                                              \
        return parse_quantity(&(struct quantity){__VA_ARGS__}, value, &options->member);           \
    }

QUANTITY_PARSER(interval_ns, "interval", MEASURE_TIME, "10ms", "100us", "60s")
QUANTITY_PARSER(duration_ns, "duration", MEASURE_TIME, "30s", "10ms", "3650d")
QUANTITY_PARSER(depth, "jstackdepth", MEASURE_COUNT, "2048", "1", "65536")
QUANTITY_PARSER(memory_limit, "memlimit", MEASURE_SIZE, "64m", "64k", "4g")
QUANTITY_PARSER(loop_ns, "loop", MEASURE_TIME, "1h", "1s", "3650d")
QUANTITY_PARSER(file_size, "filesize", MEASURE_SIZE, "100m", "64k", "1024g")
QUANTITY_PARSER(kept_files, "keep", MEASURE_COUNT, "24", "1", "100000")
QUANTITY_PARSER(drift_ppm, "drift", MEASURE_SHARE, "20%", "0%", "1000%")

/* Every other signal cannot be caught, or means something to the kernel, glibc or the JVM. */
static bool can_carry_samples(int signal)
{
    return signal == SIGSTKFLT || signal == SIGVTALRM || signal == SIGPROF || signal == SIGPWR ||
           (signal >= SIGRTMIN && signal <= LAST_SAMPLE_SIGNAL);
}

static bool parse_signal(struct options *options, const char *value)
{
    char *end;
    long number = strtol(value, &end, 10);
    if (*end || number != (int)number || !can_carry_samples((int)number))
        return complain("signal '%s' cannot carry samples: use %d, %d, %d, %d, or %d to %d", value,
                        SIGSTKFLT, SIGVTALRM, SIGPROF, SIGPWR, SIGRTMIN, LAST_SAMPLE_SIGNAL);
    options->signal = (int)number;
    return true;
}

static bool parse_thread(struct options *options, const char *value)
{
    options->thread = value;
    return *value || complain("thread needs a name or a pattern, such as 'pool-*'");
}

static bool parse_file(struct options *options, const char *value)
{
    options->file = value;
    return true;
}

static bool parse_recompile(struct options *options, const char *value)
{
    options->recompile = true;
    return !value || complain("option 'recompile' takes no value");
}

static bool parse_lines(struct options *options, const char *value)
{
    options->lines = true;
    return !value || complain("option 'lines' takes no value");
}

static bool parse_crash(struct options *options, const char *value)
{
    options->names_crash = true;
    return !value || complain("option 'crash' takes no value");
}

static bool parse_parts(struct options *options, const char *value)
{
    options->parts = value;
    return true;
}

static bool parse_from(struct options *options, const char *value)
{
    struct quantity from = {"from", MEASURE_TIME, "30s", "0s", "3650d"};
    return parse_quantity(&from, value, &options->filter.from_ns);
}

static bool parse_to(struct options *options, const char *value)
{
    struct quantity to = {"to", MEASURE_TIME, "90s", "1ms", "3650d"};
    return parse_quantity(&to, value, &options->filter.to_ns);
}

static bool add_pattern(const char *name, const char **patterns, const char *value)
{
    size_t count = 0;
    while (patterns[count])
        count++;
    if (count == MOST_PATTERNS)
        return complain("%s takes at most %d patterns", name, MOST_PATTERNS);
    patterns[count] = value;
    return *value || complain("%s needs a frame's name or a pattern, such as 'com.acme.*'", name);
}

static bool parse_include(struct options *options, const char *value)
{
    return add_pattern("include", options->filter.included, value);
}

static bool parse_exclude(struct options *options, const char *value)
{
    return add_pattern("exclude", options->filter.excluded, value);
}

static bool parse_label(struct options *options, const char *value)
{
    if (*value == '=' || !strchr(value, '='))
        return complain(
            "label '%s' needs a key and a value or a pattern, such as 'endpoint=/api/*'", value);
    return add_pattern("label", options->filter.labels, value);
}

static bool parse_ops(struct options *options, const char *value)
{
    struct quantity ops = {"ops", MEASURE_COUNT, "5000", "1", "1000000000000000"};
    const char *comma = strchr(value, ',');
    if (!comma)
        return complain("ops '%s' needs two counts, before and after, such as 5000,4800", value);
    char before[32];
    snprintf(before, sizeof before, "%.*s", (int)(comma - value), value);
    return parse_quantity(&ops, before, &options->operations[0]) &&
           parse_quantity(&ops, comma + 1, &options->operations[1]);
}

static bool parse_fail_above(struct options *options, const char *value)
{
    struct quantity limit = {"fail-above", MEASURE_SHARE, "5%", "0%", "100000%"};
    options->may_fail = true;
    return parse_quantity(&limit, value, &options->fail_above_ppm);
}

enum { FOR_READERS = FOR_REPORT | FOR_DIFF | FOR_TOP };

const struct option_spec option_table[MOST_OPTIONS + 1] = {
    {"event", 'e', FOR_RECORD | FOR_READERS, "EVENT",
     "cpu (default) or any of those below, as in cpu,alloc:64k", parse_event},
    {"interval", 'i', FOR_RECORD | FOR_TOP, "TIME",
     "time between a thread's samples (default 10ms)", parse_interval_ns},
    {"wall", 0, FOR_RECORD, "TIME", "also sample wall time, at an interval of its own", parse_wall},
    {"alloc", 0, FOR_RECORD, "SIZE", "the same as -e alloc:SIZE", parse_alloc},
    {"live", 0, FOR_RECORD, NULL, "the same as -e live", parse_live},
    {"lock", 0, FOR_RECORD, "TIME", "the same as -e lock:TIME", parse_lock},
    {"duration", 'd', FOR_RECORD | FOR_TOP, "TIME", "stop recording after this time",
     parse_duration_ns},
    {"timeout", 0, FOR_RECORD | FOR_TOP, "TIME", "the same, by async-profiler's name",
     parse_duration_ns},
    {"thread", 0, FOR_RECORD | FOR_READERS, "PATTERN",
     "only the threads with such a name, as in 'pool-*'", parse_thread},
    {"file", 'o', FOR_RECORD | FOR_DUMP | FOR_REPORT | FOR_DIFF, "FILE",
     "write a .jfr, .html, .pprof, .collapsed or .txt file", parse_file},
    {"loop", 0, FOR_RECORD, "TIME", "begin a new .jfr file after this time", parse_loop_ns},
    {"filesize", 0, FOR_RECORD, "SIZE", "begin a new .jfr file at this size", parse_file_size},
    {"keep", 0, FOR_RECORD, "COUNT", "delete all but the newest COUNT of those files",
     parse_kept_files},
    {"jstackdepth", 'j', FOR_RECORD, "COUNT", "frames in a stack, at most (default 8192)",
     parse_depth},
    {"memlimit", 0, FOR_RECORD, "SIZE", "memory for the agent (default 64m)", parse_memory_limit},
    {"signal", 0, FOR_RECORD, "NUMBER", "the signal that takes samples (default: a free one)",
     parse_signal},
    {"recompile", 0, FOR_RECORD | FOR_TOP, NULL,
     "after an attach, compile hot methods again to see inlining", parse_recompile},
    {"crash", 0, FOR_RECORD, NULL, "as start's only option: report crashes, and record nothing",
     parse_crash},
    {"from", 0, FOR_REPORT | FOR_DIFF, "TIME", "only the samples from this long after the start",
     parse_from},
    {"to", 0, FOR_REPORT | FOR_DIFF, "TIME", "only the samples until this long after the start",
     parse_to},
    {"include", 'I', FOR_READERS, "PATTERN",
     "only the stacks with such a frame, as in 'com.acme.*'", parse_include},
    {"exclude", 'X', FOR_READERS, "PATTERN", "only the stacks with no such frame", parse_exclude},
    {"label", 0, FOR_READERS, "KEY=VALUE", "only the samples with such a label, as in 'user=a*'",
     parse_label},
    {"ops", 0, FOR_DIFF, "BEFORE,AFTER", "divide by the operations that each run did", parse_ops},
    {"fail-above", 0, FOR_DIFF, "SHARE", "exit with 3 if the real slowdown is over this, as in 5%",
     parse_fail_above},
    {"drift", 0, FOR_DIFF, "SHARE", "how much the machine's speed may differ (default 20%)",
     parse_drift_ppm},
    {"lines", 0, FOR_REPORT, NULL, "source lines and inlined C frames in a text report too",
     parse_lines},
    {"parts", 0, FOR_RECORD, "FOLDER", NULL, parse_parts},
};

bool options_apply(struct options *options, const struct option_spec *spec, const char *value)
{
    options->names_others |= spec->parse != parse_crash;
    if (!spec->parse(options, value))
        return false;
    const struct sample_filter *filter = &options->filter;
    return !filter->to_ns || filter->from_ns < filter->to_ns ||
           complain("--from must be before --to: both count from the start of the recording");
}
