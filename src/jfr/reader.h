/* Reads a JFR file of any origin, one chunk at a time. Chunks are copied with pread(), so a file
 * that grows or shrinks meanwhile does no harm. Nothing here prints, or ends the process. */
#ifndef SUREFOOT_JFR_READER_H
#define SUREFOOT_JFR_READER_H

#include <stdio.h>

#include "jfr/format.h"
#include "jfr/values.h"

enum { JFR_LARGEST_CHUNK = 1 << 30, JFR_LARGEST_COPY = 32 << 20 };

enum jfr_progress {
    JFR_GOT_CHUNK,
    JFR_AT_END,
    JFR_BROKEN,  /* the rest is lost, but what came before is good */
    JFR_REFUSED, /* the file cannot or may not be read */
};

/* Begins zeroed, but for `may_map` and `fd`, which is a regular file, or else `stream`, in which an
 * error counts as the end. */
struct jfr_reader {
    int fd;
    FILE *stream;
    /* A chunk over JFR_LARGEST_COPY is then not copied, and SIGBUS comes if the file shrinks. */
    bool may_map;
    char problem[192]; /* why it is broken or refused, in words that follow the file's name */

    /* The current chunk */
    uint64_t offset;
    uint64_t start_ns, duration_ns;
    bool is_partial;       /* it is the last, and its events may lack their constants */
    bool is_being_written; /* that is why */
    struct jfr_catalog catalog;
    struct jfr_cursor events; /* all whole. Copy it for each pass. */
    struct jfr_mapping mapping;

    /* private */
    struct jfr_header header;
    const uint8_t *bytes;
    uint8_t *copy;
    size_t copy_size;
};

enum jfr_progress jfr_read_chunk(struct jfr_reader *reader);
void jfr_reader_clear(struct jfr_reader *reader);

/* Gives only the next chunk's offset and times, for a reader that is used for nothing else and then
 * needs no clearing. False where the headers end, for whatever reason. */
bool jfr_read_header_alone(struct jfr_reader *reader);

uint64_t jfr_span_ns(const struct jfr_reader *reader, int64_t ticks);

/* Since 1970, of a time in the current chunk. */
uint64_t jfr_time_ns(const struct jfr_reader *reader, uint64_t ticks);

/* Takes an event, and gives what follows its size and its type. False if no whole one is left. */
static inline bool jfr_take_event(struct jfr_cursor *events, uint64_t *type_id,
                                  struct jfr_cursor *body)
{
    *body = *events;
    uint64_t size = jfr_take_number(body);
    *type_id = jfr_take_number(body);
    if (body->failed || size > jfr_left(events) || events->at + size < body->at)
        return false;
    body->end = events->at += size;
    return true;
}

/* Reads an event's body, and lets its record reach the constants of the whole chunk. */
static inline bool jfr_read_event(const struct jfr_reader *reader, struct jfr_cursor *body,
                                  const struct jfr_class *type, struct jfr_record *record)
{
    bool fits = jfr_take_record(body, type, record);
    record->end = reader->events.end;
    return fits;
}

#endif
