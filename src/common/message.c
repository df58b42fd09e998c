/* Each text is printed by one call, because the agent shares stderr with its host. */
#include "common/message.h"

#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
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

static pthread_mutex_t capture_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic pthread_t capturer;
static char *captured;
static size_t captured_size;

void message_capture(char *text, size_t size)
{
    pthread_mutex_lock(&capture_lock);
    *text = '\0';
    captured = text;
    captured_size = size;
    capturer = pthread_self();
}

void message_end_capture(void)
{
    capturer = 0;
    pthread_mutex_unlock(&capture_lock);
}

bool message_is_captured(void)
{
    return capturer == pthread_self();
}

static void capture(const char *complaint)
{
    size_t used = strlen(captured);
    snprintf(captured + used, captured_size - used, "%s%s", used ? "; " : "", complaint);
}

static void say(const char *prefix, const char *format, va_list arguments)
{
    static char text[3 * PATH_MAX];
    pthread_mutex_lock(&lock);
    char *rest = stpcpy(text, prefix);
    vsnprintf(rest, sizeof text - strlen(prefix), format, arguments);
    if (current_listener)
        current_listener(text);
    if (!message_is_captured())
        fprintf(stderr, "%s\n", text);
    else if (*prefix != '\n')
        capture(rest);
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
