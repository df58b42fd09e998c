#include "common/agent_options.h"

#include <inttypes.h>
#include <string.h>

#include "common/message.h"
#include "common/option_table.h"

static bool complain_of_unknown(const char *name)
{
    char known[256] = "";
    for (size_t i = 0, used = 0; option_table[i].name && used < sizeof known; i++)
        if (option_table[i].help && option_table[i].takers & FOR_RECORD)
            used += (size_t)snprintf(known + used, sizeof known - used, "%s%s", used ? ", " : "",
                                     option_table[i].name);
    return complain("unknown option '%s': the options are %s", name, known);
}

static bool parse_assignment(struct options *options, char *value)
{
    const char *name = strsep(&value, "=");
    for (const struct option_spec *spec = option_table; spec->name; spec++)
        if (spec->takers & FOR_RECORD && strcmp(name, spec->name) == 0)
            return value || !spec->value_name
                       ? options_apply(options, spec, value)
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

static void write_number(FILE *out, const char *name, uint64_t number, const char *unit)
{
    if (number)
        fprintf(out, "%s=%" PRIu64 "%s,", name, number, unit);
}

static void write_text(FILE *out, const char *name, const char *text)
{
    if (!text)
        return;
    fprintf(out, "%s=", name);
    for (; *text; text++)
        fprintf(out, *text == ',' ? ",%c" : "%c", *text);
    fputc(',', out);
}

static void write_event(const struct options *options, enum jfr_event event, FILE *out)
{
    enum event_unit unit = event_kinds[event].unit;
    uint64_t interval = options_interval(options, event);
    fprintf(out, "event=%s",
            event == JFR_CPU && options->timers_only ? "ctimer" : event_name(event));
    if (options->intervals[event])
        fprintf(out, ":%" PRIu64 "%s", unit == UNIT_BYTES ? interval / 1024 : interval,
                unit == UNIT_BYTES    ? "k"
                : unit == UNIT_EVENTS ? ""
                                      : "ns");
    fputc(',', out);
}

void options_write_agent(const struct options *options, FILE *out)
{
    write_number(out, "interval", options->interval_ns, "ns");
    write_number(out, "duration", options->duration_ns, "ns");
    write_number(out, "jstackdepth", options->depth, "");
    write_number(out, "memlimit", options->memory_limit / 1024, "k");
    write_number(out, "loop", options->loop_ns, "ns");
    write_number(out, "filesize", options->file_size / 1024, "k");
    write_number(out, "keep", options->kept_files, "");
    write_number(out, "signal", (uint64_t)options->signal, "");
    if (options->recompile)
        fputs("recompile,", out);
    write_text(out, "thread", options->thread);
    write_text(out, "file", options->file);
    write_text(out, "parts", options->parts);
    for (enum jfr_event event = 0; event < JFR_EVENT_COUNT; event++)
        if (options_interval(options, event))
            write_event(options, event, out);
}
