#include "crash/page.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "report/names.h"

bool page_flush(struct page *page)
{
    for (size_t done = 0; done < page->used && !page->error;) {
        ssize_t count = write(page->fd, page->text + done, page->used - done);
        if (count > 0)
            done += (size_t)count;
        else
            page->error = count ? errno : EIO;
    }
    page->used = 0;
    return !page->error;
}

/* A piece is cut at half the buffer. */
void page_print(struct page *page, const char *format, ...)
{
    const size_t room = sizeof page->text / 2;
    if (page->used > room)
        page_flush(page);
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(page->text + page->used, room, format, arguments);
    va_end(arguments);
    page->used += length < room ? length : room - 1;
}

void page_print_name(struct page *page, const char *name)
{
    char *printable = name ? name_made_printable(name) : NULL;
    page_print(page, "%s", printable ? printable : "");
    free(printable);
}
