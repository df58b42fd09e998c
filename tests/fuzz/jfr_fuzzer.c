/* The input is a recording, or collapsed stacks. It is read and written as every kind of report. */
#include "fuzz.h"

#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/message.h"
#include "report/collapsed.h"
#include "report/load.h"
#include "report/text.h"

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

static void check_report(bool (*write_report)(const struct profile *, FILE *),
                         const struct profile *profile)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    bool written = write_report(profile, out);
    fclose(out);
    assert(written);
    check_printable(text, size);
    free(text);
}

static void check_sums(const struct profile *profile)
{
    uint64_t samples = 0;
    for (size_t i = 0; i < profile_stack_count(profile); i++)
        samples += profile->stacks[i].samples;
    assert(samples == profile->samples);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file = memfd_create("input", 0);
    ssize_t written = pwrite(file, data, size, 0);
    assert(written == (ssize_t)size);
    /* The last byte of a seed is padding. */
    uint8_t choice = size ? data[size - 1] : 0;
    struct selection selection = {.events = choice & 3,
                                  .thread = choice & 4 ? "*-1" : NULL,
                                  .keeps_details = choice & 16,
                                  .keeps_runs = choice & 32};
    complaints = 0;
    if (choice & 64)
        selection.filter = (struct sample_filter){1, 1000000000, {"*1*"}, {"*2"}};
    FILE *stream = fdopen(file, "r");
    struct profile *chain = choice & 128 || (size > 0 && data[0] != 'F')
                                ? profile_load_stream(stream, "input", &selection)
                                : profile_load(file, "input", &selection);
    assert(chain || complaints > 0);
    for (const struct profile *profile = chain; profile; profile = profile->next) {
        check_sums(profile);
        check_report(collapsed_write, profile);
    }
    check_report(choice & 8 ? text_write : text_write_summary, chain);
    profile_free(chain);
    fclose(stream);
    return 0;
}
