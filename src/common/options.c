/* Each parser checks its value in full, so that a mistake is caught before any work starts. */
#include "common/options.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/message.h"

#define SECOND_NS UINT64_C(1000000000)
#define MEGABYTE (UINT64_C(1) << 20)

const struct options default_options = {
    .event = EVENT_CPU,
    .interval_ns = SECOND_NS / 100,
    .memory_limit = 64 * MEGABYTE,
};

static const char *const event_names[] = {[EVENT_CPU] = "cpu", [EVENT_CTIMER] = "ctimer"};

struct unit {
    const char *suffix;
    uint64_t size;
};

struct quantity {
    const char *name;
    const char *example;
    const char *range;
    uint64_t least, most;
    struct unit units[5]; /* ends with a NULL suffix */
};

static const struct quantity interval = {
    .name = "interval",
    .example = "10ms (the units are ns, us, ms and s)",
    .range = "100us to 60s",
    .least = SHORTEST_INTERVAL_NS,
    .most = 60 * SECOND_NS,
    .units = {{"ns", 1}, {"us", 1000}, {"ms", 1000000}, {"s", SECOND_NS}},
};

static const struct quantity memory_limit = {
    .name = "memlimit",
    .example = "64m (the units are k, m and g)",
    .range = "64k to 4g",
    .least = MEGABYTE / 16,
    .most = 4096 * MEGABYTE,
    .units = {{"k", 1024}, {"m", MEGABYTE}, {"g", 1024 * MEGABYTE}},
};

/* Reads digits with an optional fraction. strtod() would obey the host's locale. */
static const char *read_decimal(const char *text, double *number)
{
    double scale = 1;
    for (*number = 0; *text >= '0' && *text <= '9'; text++)
        *number = *number * 10 + (*text - '0');
    if (*text == '.')
        for (text++; *text >= '0' && *text <= '9'; text++)
            *number += (*text - '0') * (scale /= 10);
    return text;
}

static bool parse_quantity(const struct quantity *kind, const char *value, uint64_t *result)
{
    double number;
    const char *suffix = read_decimal(value, &number);
    const struct unit *unit = kind->units;
    while (unit->suffix && strcasecmp(unit->suffix, suffix) != 0)
        unit++;
    if (suffix == value || !unit->suffix)
        return complain("%s '%s' needs a number and a unit, such as %s", kind->name, value,
                        kind->example);

    double rounded = number * (double)unit->size + 0.5;
    if (rounded < (double)kind->least || rounded >= (double)kind->most + 1)
        return complain("%s '%s' is out of range: use %s", kind->name, value, kind->range);
    *result = (uint64_t)rounded;
    return true;
}

static bool parse_event(struct options *options, const char *value)
{
    for (size_t i = 0; i < sizeof event_names / sizeof *event_names; i++) {
        if (strcmp(value, event_names[i]) == 0) {
            options->event = (enum event)i;
            return true;
        }
    }
    return complain("unknown event '%s': use cpu or ctimer", value);
}

static bool parse_interval(struct options *options, const char *value)
{
    return parse_quantity(&interval, value, &options->interval_ns);
}

static bool parse_memory_limit(struct options *options, const char *value)
{
    return parse_quantity(&memory_limit, value, &options->memory_limit);
}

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

static bool parse_file(struct options *options, const char *value)
{
    options->file = value;
    return true;
}

static bool parse_parts(struct options *options, const char *value)
{
    options->parts = value;
    return true;
}

const struct option_spec option_table[OPTION_COUNT] = {
    {"event", 'e', "EVENT", "cpu (default), or ctimer for CPU time without perf", parse_event},
    {"interval", 'i', "TIME", "CPU time between a thread's samples (default 10ms)", parse_interval},
    {"file", 'o', "FILE", "write the profile: FILE.collapsed or FILE.txt", parse_file},
    {"memlimit", 0, "SIZE", "memory for a JVM's stacks (default 64m)", parse_memory_limit},
    {"signal", 0, "NUMBER", "the signal that takes samples (default: a free one)", parse_signal},
    {"parts", 0, "FOLDER", NULL, parse_parts},
};

static bool complain_of_unknown(const char *name)
{
    char known[128] = "";
    for (size_t i = 0, used = 0; i < OPTION_COUNT && used < sizeof known; i++)
        if (option_table[i].help)
            used += (size_t)snprintf(known + used, sizeof known - used, "%s%s", used ? ", " : "",
                                     option_table[i].name);
    return complain("unknown option '%s': the options are %s", name, known);
}

static bool parse_assignment(struct options *options, char *value)
{
    const char *name = strsep(&value, "=");
    for (const struct option_spec *spec = option_table; spec < option_table + OPTION_COUNT; spec++)
        if (strcmp(name, spec->name) == 0)
            return value
                       ? spec->parse(options, value)
                       : complain("option '%s' needs a value: %s=%s", name, name, spec->value_name);
    return complain_of_unknown(name);
}

/* Ends the first assignment of `text` with NUL, undoubles its commas, and returns the rest. */
static char *cut_assignment(char *text)
{
    char *out = text;
    for (; *text && (text[0] != ',' || text[1] == ','); text += *text == ',' ? 2 : 1)
        *out++ = *text;
    char *rest = *text ? text + 1 : text;
    *out = '\0';
    return rest;
}

bool options_parse_agent(struct options *options, char *text)
{
    while (*text) {
        char *rest = cut_assignment(text);
        if (!parse_assignment(options, text))
            return false;
        text = rest;
    }
    return true;
}

void options_write_agent(const struct options *options, const char *parts, FILE *out)
{
    if (options->signal)
        fprintf(out, "signal=%d,", options->signal);
    fprintf(out, "event=%s,interval=%" PRIu64 "ns,memlimit=%" PRIu64 "k,parts=",
            event_names[options->event], options->interval_ns, options->memory_limit / 1024);
    for (; *parts; parts++) {
        if (*parts == ',')
            fputc(',', out);
        fputc(*parts, out);
    }
}
