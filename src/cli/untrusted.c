#include "cli/untrusted.h"

#include <stdlib.h>
#include <string.h>

#include "report/names.h"

static void print_keeping(FILE *out, const char *text, const char *kept)
{
    while (*text) {
        size_t length = strcspn(text, kept);
        char *piece = strndup(text, length);
        char *printable = piece ? name_made_printable(piece) : NULL;
        fputs(printable ? printable : "", out);
        free(printable);
        free(piece);
        text += length;
        if (*text)
            fputc(*text++, out);
    }
    fputc('\n', out);
}

void print_untrusted_name(FILE *out, const char *text)
{
    print_keeping(out, text, ";");
}

void print_untrusted_lines(FILE *out, const char *text)
{
    print_keeping(out, text, ";\n");
}
