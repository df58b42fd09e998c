/* The input is a recording, or collapsed stacks. It is read and written as every kind of report. */
#include "fuzz.h"

#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/message.h"
#include "report/collapsed.h"
#include "report/comparison_text.h"
#include "report/html.h"
#include "report/load.h"
#include "report/pprof.h"
#include "report/text.h"

const char viewer_before_data[] = "", viewer_after_data[] = "";

static size_t complaints;

static void check_printable(const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        assert(text[i] == '\n' || ((unsigned char)text[i] >= ' ' && text[i] != 0x7f));
}

bool complain(const char *format, ...)
{
    char message[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    check_printable(message, strlen(message));
    complaints++;
    return false;
}

static char *report_of(bool (*write_report)(const struct profile *, FILE *),
                       const struct profile *profile)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    bool written = write_report(profile, out);
    fclose(out);
    assert(written);
    check_printable(text, size);
    return text;
}

/* Nothing but its own elements may begin with '<'. */
static void check_page(const struct profile *chain)
{
    char *page = report_of(html_write, chain);
    size_t tags = 0;
    for (const char *at = page; (at = strchr(at, '<')); at++)
        tags++;
    for (; chain; chain = chain->next)
        tags -= 4;
    assert(tags == 0);
    free(page);
}

static void check_pprof(const struct profile *chain)
{
    FILE *out = fdopen(memfd_create("pprof", 0), "w");
    bool written = pprof_write(chain, out);
    assert(written);
    fclose(out);
}

static bool write_difference(const struct profile *chain, FILE *out)
{
    struct comparison comparison = {
        .profiles = {chain, chain->next}, .files = {"a", "b"}, .most_drift = 0.2};
    bool ok = comparison_make(&comparison) && html_write_comparison(&comparison, out);
    comparison_write_text(&comparison, false, out);
    comparison_clear(&comparison);
    return ok;
}

static void check_sums(const struct profile *profile)
{
    uint64_t samples = 0;
    for (size_t i = 0; i < profile_stack_count(profile); i++)
        samples += profile->stacks[i].samples;
    assert(samples == profile->samples);
}

static bool learn(struct locator *locator, const struct jfr_library *library, uint64_t chunk)
{
    (void)locator, (void)chunk;
    return library->name && library->path && library->build_id;
}

/* As if each function had up to three calls of itself inlined. */
static const struct profile_frame *locate(struct locator *locator, struct profile *profile,
                                          const struct profile_frame *method,
                                          const struct frame_details *details, uint32_t offset)
{
    (void)locator;
    struct frame_details inlined = *details;
    for (inlined.line = 0; inlined.line <= offset % 4; inlined.line++)
        inlined.host = profile_detailed_frame(profile, method, &inlined);
    return inlined.host;
}

static struct profile *load(const uint8_t *data, size_t size, bool as_stream,
                            const struct selection *selection)
{
    int file = memfd_create("input", 0);
    ssize_t written = pwrite(file, data, size, 0);
    assert(written == (ssize_t)size);
    complaints = 0;
    FILE *stream = fdopen(file, "r");
    struct profile *chain = as_stream || (size > 0 && data[0] != 'F')
                                ? profile_load_stream(stream, "input", selection)
                                : profile_load(file, "input", selection);
    assert(chain || complaints > 0);
    fclose(stream);
    return chain;
}

static void check_alike(const struct profile *chain, const struct profile *other)
{
    for (; chain; chain = chain->next, other = other->next) {
        assert(other && other->incomplete_samples == chain->incomplete_samples);
        check_sums(chain);
        char *texts[] = {report_of(collapsed_write, chain), report_of(collapsed_write, other)};
        assert(strcmp(texts[0], texts[1]) == 0);
        free(texts[0]);
        free(texts[1]);
    }
}

static void check_reports(const struct profile *chain, uint8_t choice)
{
    free(report_of(choice & 8 ? text_write : text_write_summary, chain));
    check_page(chain);
    if (choice & 8)
        check_pprof(chain);
    if (!(choice & 16) && chain->samples && chain->next && chain->next->samples)
        free(report_of(write_difference, chain));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* The last byte of a seed is padding. */
    uint8_t choice = size ? data[size - 1] : 0;
    struct selection selection = {.events = choice & 3,
                                  .thread = choice & 4 ? "*-1" : NULL,
                                  .keeps_details = choice & 16,
                                  .locator = &(struct locator){learn, locate},
                                  .keeps_runs = choice & 32};
    if (choice & 64)
        selection.filter = (struct sample_filter){1, 1000000000, {"*1*"}, {"*2"}};
    struct profile *chain = load(data, size, choice & 128, &selection);
    if (!chain)
        return 0;
    check_reports(chain, choice);
    /* With a filter each frame of each stack is read, which checks the cache of suffixes. */
    selection.filter.excluded[choice & 64 ? 1 : 0] = ";";
    selection.may_be_empty = true;
    struct profile *slow = load(data, size, choice & 128, &selection);
    if (data[0] == 'F' || slow)
        check_alike(chain, slow);
    profile_free(chain);
    profile_free(slow);
    return 0;
}
