/* The JVM's list of its JavaThreads. It is read with no lock, so while threads come and go it can
 * miss some, and name some that have been freed. */
#ifndef SF_HOTSPOT_THREAD_LIST_H
#define SF_HOTSPOT_THREAD_LIST_H

#include "hotspot/layout.h"

typedef struct {
    uintptr_t next; /* the next thread, or in a JVM that has an array, where that is kept */
    uintptr_t head; /* the list that is being read */
    int32_t left;
} sf_thread_cursor;

sf_thread_cursor sf_thread_list_open(sf_reader *reader);

/* Returns 0 at the end. */
uintptr_t sf_thread_list_next(sf_reader *reader, sf_thread_cursor *cursor);

/* If so, what the cursor read may have been freed, and is worth reading again. */
bool sf_thread_list_was_replaced(const sf_thread_cursor *cursor);

uintptr_t sf_oldest_thread(sf_reader *reader);

#endif
