#include "agent/description.h"

#include <inttypes.h>
#include <string.h>

#include "common/clocks.h"
#include "common/series.h"

/* In whole numbers, because %f obeys the host's locale. */
static void write_time(FILE *out, uint64_t ns, uint64_t unit_ns, const char *unit)
{
    uint64_t tenths = ns / (unit_ns / 10);
    fprintf(out, tenths % 10 ? "%" PRIu64 ".%" PRIu64 : "%" PRIu64, tenths / 10, tenths % 10);
    fprintf(out, " %s", unit);
}

static void write_interval(FILE *out, enum event_unit unit, uint64_t interval)
{
    if (unit == UNIT_EVENTS)
        fprintf(out, "%" PRIu64, interval);
    else if (unit == UNIT_BYTES)
        fprintf(out, "%" PRIu64 " KB", interval / 1024);
    else if (interval < 100000)
        write_time(out, interval, 1000, "us");
    else
        write_time(out, interval, NS_PER_MS, "ms");
}

static void write_events(FILE *out, const struct options *options)
{
    const char *separator = "";
    for (enum jfr_event event = 0; event < JFR_EVENT_COUNT; event++) {
        if (!options_interval(options, event))
            continue;
        fprintf(out, "%s%s every ", separator, event_name(event));
        write_interval(out, event_kinds[event].unit, options_interval(options, event));
        separator = ", ";
    }
}

static void write_file(FILE *out, const struct options *options)
{
    if (options_are_watched(options))
        fputs("none, for 'surefoot top' is showing the samples", out);
    else if (options_rotate(options))
        fputs(series_pattern(options->file).text, out);
    else if (options->parts)
        fputs("that of the 'surefoot record' that started this JVM", out);
    else
        fputs(options->file ? options->file : "none", out);
}

char *describe_session(const struct session_status *status)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    fputs("Events:  ", out);
    write_events(out, status->options);
    fputs("\nElapsed: ", out);
    write_time(out, status->elapsed_ns, NS_PER_SECOND, "s");
    if (status->options->duration_ns) {
        fputs(" of ", out);
        write_time(out, status->options->duration_ns, NS_PER_SECOND, "s");
    }
    fprintf(out, "\nSamples: %" PRIu64 "\nFile:    ", status->samples);
    write_file(out, status->options);
    fclose(out);
    return text;
}
