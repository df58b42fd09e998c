/* Names come from the profiled program, so any bytes of any length may arrive here. */
#include "report/names.h"

#include <libiberty/demangle.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The length of the first `length` bytes of `name` without a final `mark` and number. */
static size_t without_number(const char *name, size_t length, const char *mark, const char *digits)
{
    size_t number = length;
    while (number > 0 && strchr(digits, name[number - 1]))
        number--;
    size_t size = strlen(mark);
    bool found = number < length && number > size && memcmp(name + number - size, mark, size) == 0;
    return found ? number - size : length;
}

/* JDK 15 and later append '+' and an address to a hidden class's name, and its JFR may append a
 * hash too. Other recorders put '.' or '/' before either. */
static size_t length_without_identity(const char *class_name)
{
    static const char *const marks[] = {".", "/", "+0x", ".0x", "/0x"};
    size_t length = strlen(class_name);
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        length = without_number(class_name, length, marks[i],
                                marks[i][1] ? "0123456789abcdef" : "0123456789");
    return length;
}

/* The class's name for people, and then `separator` and `rest`. */
static char *name_in_class(const char *class_name, const char *separator, const char *rest)
{
    size_t length = length_without_identity(class_name);
    /* JDK 8 to 17 count their lambdas. */
    size_t host_length = without_number(class_name, length, "$$Lambda$", "0123456789");
    if (host_length < length)
        length = host_length + strlen("$$Lambda");

    char *name;
    if (asprintf(&name, "%.*s%s%s", (int)length, class_name, separator, rest) < 0)
        return NULL;
    for (size_t i = 0; i < length; i++)
        if (name[i] == '/')
            name[i] = '.';
    return name;
}

char *name_of_java_method(const char *class_name, const char *method)
{
    return name_in_class(class_name, ".", method);
}

static char *name_of_element(const char *signature)
{
    static const char letters[] = "ZBCSIJFD";
    static const char *const primitives[] = {"boolean", "byte", "char",  "short",
                                             "int",     "long", "float", "double"};
    const char *letter = *signature ? strchr(letters, *signature) : NULL;
    if (letter)
        return strdup(primitives[letter - letters]);
    signature += *signature == 'L';
    return strndup(signature, strcspn(signature, ";"));
}

char *name_of_class(const char *class_name)
{
    enum { MOST_DIMENSIONS = 255 };
    char brackets[2 * MOST_DIMENSIONS + 1] = "";
    size_t dimensions = 0;
    for (; class_name[dimensions] == '[' && dimensions < MOST_DIMENSIONS; dimensions++)
        memcpy(brackets + 2 * dimensions, "[]", sizeof "[]");
    char *element = dimensions ? name_of_element(class_name + dimensions) : strdup(class_name);
    char *name = element ? name_in_class(element, "", brackets) : NULL;
    free(element);
    return name;
}

static char *name_of_library(const char *library)
{
    const char *file = basename(library);
    char *name;
    return asprintf(&name, file[0] == '[' ? "%s" : "[%s]", file) < 0 ? NULL : name;
}

char *name_of_c_function(const char *library, const char *symbol)
{
    if (!symbol)
        return name_of_library(library);

    /* What follows '@' is a symbol version, which says nothing here, or "plt", which does. */
    const char *suffix = strchrnul(symbol, '@');
    char *mangled = strndup(symbol, (size_t)(suffix - symbol));
    if (!mangled)
        return NULL;
    char *demangled = cplus_demangle(mangled, DMGL_AUTO);
    char *name;
    if (asprintf(&name, "%s%s", demangled ? demangled : mangled,
                 strcmp(suffix, "@plt") == 0 ? suffix : "") < 0)
        name = NULL;
    free(demangled);
    free(mangled);
    return name;
}

/* Decodes one UTF-8 sequence and returns its length, or 0 if there is none. Surrogates and the
 * two-byte NUL pass, because modified UTF-8 has them. */
static size_t decode_sequence(const unsigned char *in, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    *code = in[0];
    if (in[0] < 0x80)
        return 1;
    if (in[0] < 0xc0 || in[0] >= 0xf8)
        return 0;

    size_t length = 2U + (in[0] >= 0xe0) + (in[0] >= 0xf0);
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((in[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (in[i] & 0x3fU);
    }
    bool is_nul = length == 2 && *code == 0;
    return is_nul || (*code >= least[length] && *code <= 0x10ffff) ? length : 0;
}

/* As decode_sequence(), but a pair of surrogates is one character. */
static size_t decode_character(const unsigned char *in, uint32_t *code)
{
    size_t length = decode_sequence(in, code);
    uint32_t low;
    if (length == 3 && *code >> 10 == 0xd800 >> 10 && decode_sequence(in + 3, &low) == 3 &&
        low >> 10 == 0xdc00 >> 10) {
        *code = 0x10000 + ((*code & 0x3ff) << 10 | (low & 0x3ff));
        return 6;
    }
    return length;
}

static bool needs_escape(uint32_t code)
{
    static const uint32_t ranges[][2] = {
        {0x00, 0x1f},     /* control characters */
        {';', ';'},       /* parts the frames of a collapsed stack */
        {0x7f, 0x9f},     /* more control characters */
        {0x2028, 0x202e}, /* line breaks, and overrides of the text's direction */
        {0x2066, 0x2069}, /* isolates of the text's direction */
        {0xd800, 0xdfff}, /* half a surrogate pair */
    };
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++)
        if (code >= ranges[i][0] && code <= ranges[i][1])
            return true;
    return false;
}

static size_t encode_character(uint32_t code, char *out)
{
    static const uint8_t lead[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t length = 1U + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        out[i] = (char)(0x80 | (code & 0x3f));
    out[0] = (char)(lead[length] | code);
    return length;
}

char *name_made_printable(const char *name)
{
    enum { LONGEST_ESCAPE = sizeof "\\u0000" - 1 };
    char *printable = malloc(strlen(name) * LONGEST_ESCAPE + 1);
    if (!printable)
        return NULL;

    char *out = printable;
    for (const unsigned char *in = (const unsigned char *)name; *in;) {
        if (*in > ';' && *in < 0x7f) { /* most of every name */
            *out++ = (char)*in++;
            continue;
        }
        uint32_t code;
        size_t length = decode_character(in, &code);
        if (length == 0)
            out += snprintf(out, LONGEST_ESCAPE + 1, "\\x%02x", *in++);
        else if (needs_escape(code))
            out += snprintf(out, LONGEST_ESCAPE + 1, "\\u%04x", (uint16_t)code);
        else
            out += encode_character(code, out);
        in += length;
    }
    *out = '\0';
    return printable;
}
