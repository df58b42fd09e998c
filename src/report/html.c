/* viewer/data.js reads what is written here. Facts and names are JSON, in script elements that no
 * browser runs. A profile may be written inside a JVM, whose locale is unknown, so its numbers are
 * all integers. */
#include "report/html.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "report/comparison_text.h"
#include "report/html_stacks.h"

/* Made by scripts/embed_viewer.py. */
extern const char viewer_before_data[], viewer_after_data[];

static const char *const unit_names[] = {[UNIT_SAMPLES] = "samples",
                                         [UNIT_BYTES] = "bytes",
                                         [UNIT_NANOSECONDS] = "ns",
                                         [UNIT_EVENTS] = "events"};

/* With no '<', nothing can end the element or open a comment. */
static void write_string(const char *text, FILE *out)
{
    fputc_unlocked('"', out);
    for (const unsigned char *at = (const unsigned char *)(text ? text : ""); *at; at++)
        if (*at < ' ' || *at == '"' || *at == '\\' || *at == '<')
            fprintf(out, "\\u%04x", *at);
        else
            fputc_unlocked(*at, out);
    fputc_unlocked('"', out);
}

static void write_frame(const struct profile_frame *frame, FILE *out)
{
    const struct frame_details *details = &frame->details;
    if (frame->method == frame) {
        fputc('[', out);
        write_string(frame->name, out);
        fprintf(out, ",%d]", frame->is_class ? 2 : frame->is_java);
        return;
    }
    fprintf(out, "[%" PRIu32 ",%" PRIu32 ",%" PRIu32, frame->method->index, details->kind,
            details->line);
    if (details->source || details->library) {
        fputc(',', out);
        write_string(details->source ? details->source : details->library, out);
    }
    fputc(']', out);
}

static void write_frames(const struct profile *profile, FILE *out)
{
    fputs(",\n\"frames\":[", out);
    for (size_t i = 0, count = profile_frame_count(profile); i < count; i++) {
        fputs(i ? "," : "", out);
        write_frame(profile->frames[i], out);
    }
    fputc(']', out);
}

static bool write_threads(const struct profile *profile, FILE *out)
{
    const struct profile_thread **threads = profile_sorted_threads(profile);
    if (!threads)
        return false;
    fputs(",\n\"threads\":{", out);
    const char *separator = "";
    for (const struct profile_thread **thread = threads; profile->runs.count && *thread; thread++) {
        if ((*thread)->verdict == PROFILE_LEFT_OUT)
            continue;
        fprintf(out, "%s\"%" PRIu32 "\":", separator, (*thread)->index);
        fputc('[', out);
        write_string((*thread)->name, out);
        for (size_t i = 0; i < (*thread)->label_count; i++) {
            fputc(',', out);
            write_string((*thread)->labels[i].whole, out);
        }
        fputc(']', out);
        separator = ",";
    }
    fputc('}', out);
    free(threads);
    return true;
}

static void write_facts(const struct profile *profile, const struct html_sizes *sizes, FILE *out)
{
    fprintf(out,
            "\"event\":\"%s\",\"samples\":%" PRIu64 ",\"incomplete\":%" PRIu64
            ",\"intervalNs\":%" PRIu64 ",\"startNs\":%" PRIu64 ",\"durationNs\":%" PRIu64,
            event_name(profile->event), profile->samples, profile->incomplete_samples,
            profile->facts.interval_ns, profile->start_ns, profile->duration_ns);
    fprintf(out, ",\"stacks\":%zu,\"nodes\":%zu,\"cells\":%zu,\"slices\":%zu,\"sliceNs\":%" PRIu64,
            sizes->stacks, sizes->nodes, sizes->cells, sizes->slices, sizes->slice_ns);
    fprintf(out,
            ",\"unit\":\"%s\",\"draws\":%" PRIu64 ",\"drawInterval\":%" PRIu64
            ",\"untested\":%" PRIu64,
            unit_names[event_kinds[profile->event].unit], profile->draws, profile->draw_interval,
            profile->untested_bytes);
    fputs(",\"jvm\":", out);
    write_string(profile->jvm, out);
    fputs(",\"program\":", out);
    write_string(profile->program, out);
}

static bool write_profile(const struct profile *profile, FILE *out)
{
    struct html_sizes sizes;
    fputs("<script type=\"text/plain\" class=\"stacks\">", out);
    if (!html_write_stacks(profile, &sizes, out))
        return false;
    fputs("</script>\n<script type=\"application/json\" class=\"facts\">{", out);
    write_facts(profile, &sizes, out);
    if (!write_threads(profile, out))
        return false;
    write_frames(profile, out);
    fputs("}</script>\n", out);
    return true;
}

bool html_write(const struct profile *profile, FILE *out)
{
    fputs(viewer_before_data, out);
    for (; profile; profile = profile->next)
        if (!write_profile(profile, out))
            return false;
    fputs(viewer_after_data, out);
    return true;
}

static void write_pair(const char *key, const double amounts[SIDE_COUNT], FILE *out)
{
    fprintf(out, ",\"%s\":[%.12g,%.12g]", key, amounts[BEFORE], amounts[AFTER]);
}

static void write_change(const struct change *change, FILE *out)
{
    fputs("{\"name\":", out);
    write_string(change->name, out);
    write_pair("self", change->self, out);
    write_pair("total", change->total, out);
    fprintf(out, ",\"net\":%.12g,\"verdict\":", change->net);
    write_string(change->verdict, out);
    if (isfinite(change->noise))
        fprintf(out, ",\"noise\":%.12g", change->noise);
    fprintf(out, ",\"isReal\":%s}", change->is_real ? "true" : "false");
}

static void write_remarks(const struct comparison *comparison, FILE *out)
{
    struct remarks remarks = comparison_remarks(comparison);
    fputs(",\"remarks\":[", out);
    for (size_t i = 0; i < remarks.count; i++) {
        fputs(i ? "," : "", out);
        write_string(remarks.texts[i], out);
    }
    fputc(']', out);
}

bool html_write_comparison(const struct comparison *comparison, FILE *out)
{
    fputs(viewer_before_data, out);
    if (!write_profile(comparison->profiles[BEFORE], out) ||
        !write_profile(comparison->profiles[AFTER], out))
        return false;
    fputs("<script type=\"application/json\" id=\"comparison\">{\"files\":[", out);
    write_string(comparison->files[BEFORE], out);
    fputc(',', out);
    write_string(comparison->files[AFTER], out);
    fprintf(out, "],\"unit\":\"%s\",\"perOperation\":%d", unit_names[comparison->unit],
            comparison->operations[BEFORE] > 0);
    write_pair("sampleAmounts", comparison->sample_amounts, out);
    fprintf(out, ",\"drift\":%.12g,\"realChange\":%.12g,\"whole\":", comparison->drift,
            comparison->real_change);
    write_change(&comparison->whole, out);
    write_remarks(comparison, out);
    fputs(",\"methods\":[", out);
    for (size_t i = 0; i < comparison->method_count; i++) {
        fputs(i ? ",\n" : "", out);
        write_change(&comparison->methods[i], out);
    }
    fputs("]}</script>\n", out);
    fputs(viewer_after_data, out);
    return true;
}
