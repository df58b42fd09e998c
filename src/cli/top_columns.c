#include "cli/top_columns.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define ELLIPSIS "\u2026"

void columns_prepare(void)
{
    setlocale(LC_CTYPE, "C.UTF-8"); /* names are UTF-8, whatever the user's locale */
}

struct glyph {
    int bytes, columns;
    bool is_known; /* else its width is not, and '?' stands for it */
};

static struct glyph glyph_at(const char *text)
{
    wchar_t code;
    int bytes = mbtowc(&code, text, MB_CUR_MAX);
    int columns = bytes > 0 ? wcwidth(code) : -1;
    return (struct glyph){bytes > 0 ? bytes : 1, columns >= 0 ? columns : 1, columns >= 0};
}

static int columns_between(const char *text, const char *end)
{
    int columns = 0;
    while (text < end) {
        struct glyph glyph = glyph_at(text);
        columns += glyph.columns;
        text += glyph.bytes;
    }
    return columns;
}

static int columns_of(const char *text)
{
    return columns_between(text, text + strlen(text));
}

static void print_glyph(FILE *out, const char *text, struct glyph glyph)
{
    fprintf(out, "%.*s", glyph.bytes, glyph.is_known ? text : "?");
}

int print_cut(FILE *out, const char *text, int room)
{
    if (room <= 0)
        return 0;
    bool is_cut = columns_of(text) > room;
    int used = is_cut;
    for (struct glyph glyph; *text; text += glyph.bytes) {
        glyph = glyph_at(text);
        if (used + glyph.columns > room)
            break;
        print_glyph(out, text, glyph);
        used += glyph.columns;
    }
    fputs(is_cut ? ELLIPSIS : "", out);
    return used;
}

/* What follows the last `separator` before `end`, or else all of `name`. */
static const char *last_part(const char *name, const char *end, char separator)
{
    const char *found = memrchr(name, separator, (size_t)(end - name));
    return found ? found + 1 : name;
}

static void print_keeping_method(FILE *out, const char *name, const char *method, int room)
{
    int columns = columns_of(name);
    if (columns > room && columns_of(method) >= room) {
        name = method;
    } else if (columns > room) {
        fputs(ELLIPSIS, out);
        for (struct glyph glyph; glyph = glyph_at(name), columns >= room || glyph.columns == 0;) {
            columns -= glyph.columns;
            name += glyph.bytes;
        }
    }
    print_cut(out, name, room);
}

/* The place up to which packages must become initials for `name` to fit, or NULL if none will do.
 */
static const char *end_of_initials(const char *name, const char *class_name, int room)
{
    int columns = columns_of(name);
    while (columns > room && name < class_name) {
        const char *dot = strchr(name, '.');
        columns -= columns_between(name + glyph_at(name).bytes, dot);
        name = dot + 1;
    }
    return columns <= room ? name : NULL;
}

void print_method_cut(FILE *out, const char *name, bool is_java, int room)
{
    const char *method = last_part(name, name + strlen(name), is_java ? '.' : ':');
    const char *class_name = is_java && method > name ? last_part(name, method - 1, '.') : name;
    const char *rest = end_of_initials(name, class_name, room);
    for (; rest && name < rest; name = strchr(name, '.') + 1) {
        if (*name != '.')
            print_glyph(out, name, glyph_at(name));
        fputc('.', out);
    }
    if (rest)
        print_cut(out, rest, room);
    else if (room > 0)
        print_keeping_method(out, class_name, method, room);
}
