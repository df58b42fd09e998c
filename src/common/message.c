/* Each text is printed by one call, because the agent shares stderr with its host. */
#include "common/message.h"

#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void (*current_listener)(const char *text);

void message_set_listener(void (*listener)(const char *text))
{
    pthread_mutex_lock(&lock);
    current_listener = listener;
    pthread_mutex_unlock(&lock);
}

static void say(const char *prefix, const char *format, va_list arguments)
{
    static char text[3 * PATH_MAX];
    pthread_mutex_lock(&lock);
    char *rest = stpcpy(text, prefix);
    vsnprintf(rest, sizeof text - strlen(prefix), format, arguments);
    if (current_listener)
        current_listener(text);
    fprintf(stderr, "%s\n", text);
    pthread_mutex_unlock(&lock);
}

bool complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say("surefoot: ", format, arguments);
    va_end(arguments);
    return false;
}

void announce(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say("\n", format, arguments);
    va_end(arguments);
}
