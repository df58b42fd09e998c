/* A chunk is a header and then events, two kinds of which hold its metadata and its constants. The
 * header points to the last checkpoint of constants, and each to the one before. They are found by
 * their type instead, which also works for a chunk that has lost its end.
 *
 * A recorder changes a chunk's header whenever it adds to the chunk. So if a header is no longer
 * what was read, then the file is being written, and the reader stops there without a word. */
#include "jfr/reader.h"

#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

__attribute__((format(printf, 3, 4))) static enum jfr_progress
stop(struct jfr_reader *reader, enum jfr_progress progress, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reader->problem, sizeof reader->problem, format, arguments);
    va_end(arguments);
    return progress;
}

/* What this reader cannot take is damage, for all it knows, if good chunks came before. */
static enum jfr_progress beyond_us(uint64_t offset)
{
    return offset > 0 ? JFR_BROKEN : JFR_REFUSED;
}

static enum jfr_progress stop_for_errno(struct jfr_reader *reader)
{
    const char *cause = errno == ENOMEM ? "out of memory" : strerror(errno);
    return stop(reader, JFR_REFUSED, "cannot be read: %s", cause);
}

static enum jfr_progress stop_for_damage(struct jfr_reader *reader, const uint8_t *at)
{
    return stop(reader, JFR_BROKEN, "is damaged at byte %" PRIu64,
                reader->offset + sizeof(struct jfr_header) + (uint64_t)(at - reader->bytes));
}

/* Less than `size` only at the end of the file. -1 with errno set. A stream is read in order. */
static ssize_t read_at(const struct jfr_reader *reader, void *to, size_t size, uint64_t offset)
{
    if (reader->stream)
        return ferror(reader->stream) ? 0 : (ssize_t)fread(to, 1, size, reader->stream);
    size_t done = 0;
    while (done < size) {
        ssize_t got = pread(reader->fd, (char *)to + done, size - done, (off_t)(offset + done));
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return -1;
        done += got > 0 ? (size_t)got : 0;
    }
    return (ssize_t)done;
}

static bool header_has_changed(const struct jfr_reader *reader)
{
    struct jfr_header now;
    return !reader->stream && read_at(reader, &now, sizeof now, reader->offset) == sizeof now &&
           memcmp(&now, &reader->header, sizeof now) != 0;
}

static enum jfr_progress stop_for_unfinished(struct jfr_reader *reader)
{
    return stop(reader, JFR_BROKEN, "has a chunk that its recorder has not finished");
}

static enum jfr_progress read_header(struct jfr_reader *reader)
{
    struct jfr_header header;
    uint64_t offset = reader->offset + be64toh(reader->header.size);
    ssize_t got = read_at(reader, &header, sizeof header, offset);
    if (got < 0)
        return stop_for_errno(reader);
    size_t size = (size_t)got;
    bool has_magic = size > 0 && memcmp(&header, JFR_MAGIC, size < 4 ? size : 4) == 0;
    if (offset == 0 && !has_magic)
        return stop(reader, JFR_REFUSED, size ? "is not a JFR recording" : "is empty");
    if (offset > 0 && (size == 0 || header_has_changed(reader)))
        return JFR_AT_END;
    if (!has_magic && be32toh(reader->header.flags) >> 24)
        return stop_for_unfinished(reader);
    if (!has_magic)
        return stop(reader, JFR_BROKEN, "has no recording from byte %" PRIu64 " on", offset);
    if (size < sizeof header)
        return stop(reader, JFR_BROKEN, "is cut short, in the header at byte %" PRIu64, offset);
    unsigned major = be16toh(header.major);
    if (major != 1 && major != 2)
        return stop(reader, beyond_us(offset), "has JFR version %u.%u: only 1 and 2 can be read",
                    major, be16toh(header.minor));
    reader->offset = offset;
    reader->header = header;
    reader->start_ns = be64toh(header.start_ns);
    reader->duration_ns = be64toh(header.duration_ns);
    /* The JDK and async-profiler fill these in once a chunk can be read. */
    if (header.metadata == 0 || header.last_checkpoint == 0)
        return stop_for_unfinished(reader);
    if (be64toh(header.size) < sizeof header)
        return stop(reader, JFR_BROKEN, "is damaged at byte %" PRIu64, offset);
    return JFR_GOT_CHUNK;
}

static ssize_t map_body(struct jfr_reader *reader, size_t size, uint64_t start)
{
    size_t lead = start % (size_t)getpagesize();
    uint8_t *pages =
        mmap(NULL, lead + size, PROT_READ, MAP_SHARED, reader->fd, (off_t)(start - lead));
    if (pages == MAP_FAILED)
        return -1;
    reader->mapping = (struct jfr_mapping){pages, lead + size};
    reader->bytes = pages + lead;
    return (ssize_t)size;
}

static bool make_copy_hold(struct jfr_reader *reader, size_t size)
{
    if (reader->copy && size <= reader->copy_size)
        return true;
    uint8_t *larger = realloc(reader->copy, size + 1);
    if (!larger)
        return false;
    reader->copy = larger;
    reader->copy_size = size;
    return true;
}

/* New pages cost more than the copying does, so one buffer serves all chunks. A stream may have far
 * less than its header says, so there the buffer grows with what comes. */
static ssize_t copy_body(struct jfr_reader *reader, size_t size, uint64_t start)
{
    size_t done = 0, part = 0;
    do {
        part = reader->stream && 2 * done + BUFSIZ < size ? 2 * done + BUFSIZ : size;
        ssize_t got = make_copy_hold(reader, part)
                          ? read_at(reader, reader->copy + done, part - done, start + done)
                          : -1;
        if (got < 0)
            return -1;
        done += (size_t)got;
    } while (done == part && done < size);
    reader->bytes = reader->copy;
    return (ssize_t)done;
}

static enum jfr_progress read_body(struct jfr_reader *reader)
{
    struct stat file = {.st_size = INT64_MAX};
    if (!reader->stream && fstat(reader->fd, &file) != 0)
        return stop_for_errno(reader);
    uint64_t start = reader->offset + sizeof(struct jfr_header);
    uint64_t wanted = be64toh(reader->header.size) - sizeof(struct jfr_header);
    uint64_t there = (uint64_t)file.st_size > start ? (uint64_t)file.st_size - start : 0;
    size_t size = wanted < there ? wanted : there;
    if (size > JFR_LARGEST_CHUNK)
        return stop(reader, beyond_us(reader->offset),
                    "has a chunk of over %d MB, which is the limit", JFR_LARGEST_CHUNK >> 20);
    bool maps = reader->may_map && size > JFR_LARGEST_COPY;
    ssize_t got = (maps ? map_body : copy_body)(reader, size, start);
    if (got < 0)
        return stop_for_errno(reader);
    reader->events = (struct jfr_cursor){reader->bytes, reader->bytes + got, false};
    reader->is_partial = (uint64_t)got < wanted;
    if (reader->is_partial)
        stop(reader, JFR_BROKEN,
             "is cut short: its last chunk lacks %" PRIu64 " of %" PRIu64 " bytes",
             wanted - (uint64_t)got, be64toh(reader->header.size));
    return JFR_GOT_CHUNK;
}

static void note_damage(struct jfr_reader *reader, const uint8_t *at)
{
    if (!reader->is_partial)
        stop_for_damage(reader, at);
    reader->is_partial = true;
}

/* Ends the chunk's events where they stop being whole. Returns the metadata that the header points
 * to, or if that is lost then the last that is left: the JDK writes it more than once. */
static struct jfr_cursor survey_events(struct jfr_reader *reader)
{
    struct jfr_cursor events = reader->events;
    struct jfr_cursor named = events;
    struct jfr_cursor metadata = {reader->bytes, reader->bytes, false};
    struct jfr_cursor body;
    uint64_t type_id;
    while (jfr_take_event(&events, &type_id, &body))
        if (type_id == JFR_METADATA_EVENT)
            metadata = body;
    if (jfr_left(&events) > 0)
        note_damage(reader, events.at);
    named.end = reader->events.end = events.at;
    jfr_skip(&named, be64toh(reader->header.metadata) - sizeof(struct jfr_header));
    return jfr_take_event(&named, &type_id, &body) && type_id == JFR_METADATA_EVENT ? body
                                                                                    : metadata;
}

static enum jfr_outcome read_constants(struct jfr_reader *reader)
{
    struct jfr_cursor events = reader->events;
    struct jfr_cursor body;
    const uint8_t *start = events.at;
    for (uint64_t type_id; jfr_take_event(&events, &type_id, &body); start = events.at) {
        if (type_id != JFR_CHECKPOINT_EVENT)
            continue;
        enum jfr_outcome outcome = jfr_take_constants(&body, &reader->catalog, &reader->mapping);
        if (outcome == JFR_NO_MEMORY)
            return outcome;
        if (outcome != JFR_OK)
            note_damage(reader, start);
    }
    for (size_t i = 0; i < reader->catalog.type_count; i++)
        if (!jfr_index_constants(&reader->catalog.types[i].constants))
            return JFR_NO_MEMORY;
    return JFR_OK;
}

static enum jfr_progress read_catalog(struct jfr_reader *reader)
{
    struct jfr_cursor metadata = survey_events(reader);
    const uint8_t *start = metadata.at;
    enum jfr_outcome outcome = jfr_catalog_read(&reader->catalog, &metadata);
    if (outcome == JFR_OK)
        outcome = read_constants(reader);
    if (outcome == JFR_MALFORMED)
        return reader->is_partial ? JFR_BROKEN : stop_for_damage(reader, start);
    if (outcome == JFR_OVER_LIMIT)
        return stop(reader, beyond_us(reader->offset),
                    "has metadata over the limit of %d MB or %d levels", JFR_LARGEST_METADATA >> 20,
                    JFR_DEEPEST_NESTING);
    return outcome == JFR_OK ? JFR_GOT_CHUNK : stop_for_errno(reader);
}

static void forget_chunk(struct jfr_reader *reader)
{
    jfr_catalog_clear(&reader->catalog);
    if (reader->mapping.start)
        munmap(reader->mapping.start, reader->mapping.size);
    reader->mapping = (struct jfr_mapping){0};
}

enum jfr_progress jfr_read_chunk(struct jfr_reader *reader)
{
    if (reader->is_partial)
        return reader->is_being_written ? JFR_AT_END : JFR_BROKEN;
    forget_chunk(reader);
    enum jfr_progress progress = read_header(reader);
    if (progress == JFR_GOT_CHUNK)
        progress = read_body(reader);
    if (progress != JFR_GOT_CHUNK)
        return progress;
    reader->is_being_written = header_has_changed(reader);
    reader->is_partial |= reader->is_being_written;
    progress = read_catalog(reader);
    return progress == JFR_BROKEN && reader->is_being_written ? JFR_AT_END : progress;
}

/* A stream may be unable to seek. If it ends early, the next header is found missing. */
static void pass_over(FILE *stream, uint64_t size)
{
    char bytes[BUFSIZ];
    for (size_t got = 1; got > 0; size -= got)
        got = fread(bytes, 1, size < sizeof bytes ? size : sizeof bytes, stream);
}

bool jfr_read_header_alone(struct jfr_reader *reader)
{
    uint64_t size = be64toh(reader->header.size);
    if (size > sizeof reader->header + JFR_LARGEST_CHUNK)
        return false;
    if (reader->stream && size)
        pass_over(reader->stream, size - sizeof reader->header);
    return read_header(reader) == JFR_GOT_CHUNK;
}

void jfr_reader_clear(struct jfr_reader *reader)
{
    forget_chunk(reader);
    free(reader->copy);
    reader->copy = NULL;
}

uint64_t jfr_span_ns(const struct jfr_reader *reader, int64_t ticks)
{
    uint64_t pace = be64toh(reader->header.ticks_per_second);
    uint64_t product;
    if (pace && !__builtin_mul_overflow(ticks, 1000000000, &product))
        return product / pace; /* as below, in a third of the time */
    return pace ? (uint64_t)((__int128)ticks * 1000000000 / pace) : 0;
}

uint64_t jfr_time_ns(const struct jfr_reader *reader, uint64_t ticks)
{
    return reader->start_ns +
           jfr_span_ns(reader, (int64_t)(ticks - be64toh(reader->header.start_ticks)));
}
