/* Debian compiles its libraries with _FORTIFY_SOURCE, so they call these, which musl lacks. Each is
 * the plain function, but ends the process if it is asked to overrun a buffer of size `room`. */
#undef _FORTIFY_SOURCE
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t fitting(size_t size, size_t room)
{
    if (size > room)
        abort();
    return size;
}

void *__memcpy_chk(void *to, const void *from, size_t size, size_t room)
{
    return memcpy(to, from, fitting(size, room));
}

int __vsnprintf_chk(char *to, size_t size, int level, size_t room, const char *format, va_list rest)
{
    (void)level;
    return vsnprintf(to, fitting(size, room), format, rest);
}

#define RETURN_WITH_REST(call)                                                                     \
    va_list rest;                                                                                  \
    va_start(rest, format);                                                                        \
    int length = call;                                                                             \
    va_end(rest);                                                                                  \
    (void)level;                                                                                   \
    return length

int __snprintf_chk(char *to, size_t size, int level, size_t room, const char *format, ...)
{
    RETURN_WITH_REST(vsnprintf(to, fitting(size, room), format, rest));
}

static int print_whole(char *to, size_t room, const char *format, va_list rest)
{
    int length = vsnprintf(to, room, format, rest);
    fitting((size_t)length + 1, room);
    return length;
}

int __sprintf_chk(char *to, int level, size_t room, const char *format, ...)
{
    RETURN_WITH_REST(print_whole(to, room, format, rest));
}

int __fprintf_chk(FILE *out, int level, const char *format, ...)
{
    RETURN_WITH_REST(vfprintf(out, format, rest));
}

int __printf_chk(int level, const char *format, ...)
{
    RETURN_WITH_REST(vprintf(format, rest));
}

void __longjmp_chk(sigjmp_buf place, int value)
{
    siglongjmp(place, value);
}
