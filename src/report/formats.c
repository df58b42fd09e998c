#include "report/formats.h"

#include <string.h>

#include "report/collapsed.h"
#include "report/html.h"
#include "report/pprof.h"
#include "report/text.h"

/* A recording is not written from a profile: a profile is made from it. */
static const struct format formats[] = {
    {".jfr", NULL, false, false},
    {".html", html_write, true, true},
    {".pprof", pprof_write, true, true},
    {".pb.gz", pprof_write, true, true},
    {".collapsed", collapsed_write, false, false},
    {".txt", text_write, false, false},
};

enum { FORMAT_COUNT = sizeof formats / sizeof *formats };

const struct format *format_of(const char *name)
{
    size_t length = strlen(name);
    for (const struct format *format = formats; format < formats + FORMAT_COUNT; format++) {
        size_t size = strlen(format->extension);
        if (size <= length && strcmp(name + length - size, format->extension) == 0)
            return format;
    }
    return NULL;
}

struct extension_list format_extensions(bool with_recording)
{
    struct extension_list list = {""};
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        size_t used = strlen(list.text);
        const char *separator = !used ? "" : i + 1 < FORMAT_COUNT ? ", " : " or ";
        if (with_recording || formats[i].write)
            snprintf(list.text + used, sizeof list.text - used, "%s%s", separator,
                     formats[i].extension);
    }
    return list;
}
