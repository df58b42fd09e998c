/* Writes text to a descriptor. stdio would lock and allocate. */
#ifndef SUREFOOT_CRASH_PAGE_H
#define SUREFOOT_CRASH_PAGE_H

#include <stdbool.h>
#include <stddef.h>

/* All but `fd` begins as zeros. */
struct page {
    int fd;
    int error; /* of the first write that failed */
    size_t used;
    char text[1 << 14];
};

void page_print(struct page *page, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For text from the program, which may hold anything. NULL prints nothing. */
void page_print_name(struct page *page, const char *name);

/* False if any write has failed. */
bool page_flush(struct page *page);

#endif
