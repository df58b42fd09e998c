/* A parser takes whatever follows a chunk for another chunk, so the file's length and a chunk's
 * header cannot simply be changed in turn. Two devices get round that.
 *
 * A filler is an event that every parser skips by its size, whatever is inside. Each chunk ends in
 * one. It has the type of metadata, which is only ever read from where the header points.
 *
 * A cell is a valid chunk with nothing in it, and also a valid run of events: read as an event,
 * "FLR" has size 70 and the unknown type 76. The file is a whole number of cells long, and a page
 * is too. The kernel cuts a write only between pages, so a write within a cell is never cut.
 *
 * To append events:
 *   1. Add cells to the file.                       They are further chunks.
 *   2. Raise the chunk's size.                      They are events to skip.
 *   3. Raise the filler's size.                     They are inside the filler.
 *   4. Write into the filler all but the first few bytes of the events, and then a new filler.
 *   5. Point the header at the new checkpoint.      The constants count; nothing uses them yet.
 *   6. Write those first bytes over the old filler's head.  The events count.
 * Steps 1 and 4 may be cut at any page. Each of the others writes within one cell. */
#include "jfr/write_order.h"

#include <endian.h>
#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "jfr/write_constants.h"
#include "jfr/write_events.h"

enum {
    HEADER_SIZE = sizeof(struct jfr_header),
    FILLER_HEAD_SIZE = 6,
    /* From a buffer, async-profiler's converter reads no event this close to the end. */
    LEAST_FILLER_SIZE = HEADER_SIZE,
    CELLS_IN_A_WRITE = 32,
};

/* It always says that the chunk is finished, or the JDK's parser would wait for more. */
static struct jfr_header make_header(const struct jfr_chunk_summary *summary, uint64_t size)
{
    enum { COMPRESSED_NUMBERS = 1 };
    return (struct jfr_header){
        .magic = JFR_MAGIC,
        .major = htobe16(2),
        .size = htobe64(size),
        .last_checkpoint = htobe64(summary->last_checkpoint),
        .metadata = htobe64(summary->metadata),
        .start_ns = htobe64(summary->start_ns),
        .duration_ns = htobe64(summary->duration_ns),
        .start_ticks = htobe64(jfr_ticks_at(summary->start_ns)),
        .ticks_per_second = htobe64(JFR_TICKS_PER_SECOND),
        .flags = htobe32(COMPRESSED_NUMBERS),
    };
}

struct filler_head {
    uint8_t size[FILLER_HEAD_SIZE - 1]; /* padded, so that it can grow in place */
    uint8_t type;
};

static struct filler_head make_filler_head(uint64_t size)
{
    struct filler_head head = {.type = TYPE_METADATA};
    for (size_t i = 0; i < sizeof head.size; i++, size >>= 7)
        head.size[i] = (size & 0x7f) | (i + 1 < sizeof head.size ? 0x80 : 0);
    return head;
}

static void put_filler_head(struct jfr_buffer *out, uint64_t size)
{
    struct filler_head head = make_filler_head(size);
    jfr_put(out, &head, sizeof head);
}

static bool fail(int error)
{
    errno = error;
    return false;
}

static bool write_at(const struct jfr_output *output, uint64_t offset, const void *data,
                     size_t size)
{
    /* At this limit the kernel would cut a write at any byte, or send SIGXFSZ. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + size > limit.rlim_cur)
        return fail(EFBIG);
    for (size_t done = 0; done < size;) {
        ssize_t count =
            pwrite(output->fd, (const char *)data + done, size - done, (off_t)(offset + done));
        if (count > 0)
            done += (size_t)count;
        else if (count == 0)
            return fail(EIO);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

static bool write_header(const struct jfr_output *output)
{
    struct jfr_header header = make_header(&output->summary, output->size - output->chunk);
    return write_at(output, output->chunk, &header, sizeof header);
}

/* Grows the file to `size`, or else takes back what it added. */
static bool add_cells(struct jfr_output *output, uint64_t size)
{
    uint8_t cells[CELLS_IN_A_WRITE][JFR_CELL_SIZE];
    for (size_t i = 0; i < CELLS_IN_A_WRITE; i++)
        memcpy(cells[i], output->cell, JFR_CELL_SIZE);
    for (uint64_t offset = output->size; offset < size; offset += sizeof cells) {
        size_t part = size - offset < sizeof cells ? size - offset : sizeof cells;
        if (!write_at(output, offset, cells, part)) {
            int error = errno;
            return fail(ftruncate(output->fd, (off_t)output->size) == 0 ? error : errno);
        }
    }
    output->size = size;
    return true;
}

/* Steps 1 to 3. The cells have the chunk's start time, so JMC drops them as copies of it. */
static bool grow_filler(struct jfr_output *output, uint64_t size)
{
    struct filler_head head = make_filler_head(size - output->filler);
    return add_cells(output, size) && write_header(output) &&
           write_at(output, output->filler, &head, sizeof head);
}

bool jfr_output_begin_chunk(struct jfr_output *output, uint64_t start_ns)
{
    static const uint8_t up_to_byte_70[] = {2, TYPE_METADATA};
    struct jfr_chunk_summary summary = {.start_ns = start_ns};
    struct jfr_buffer body = {0};
    jfr_put(&body, up_to_byte_70, sizeof up_to_byte_70);
    summary.last_checkpoint = HEADER_SIZE + body.size;
    jfr_put_checkpoint(&body, &(struct jfr_new_constants){0}, 0, 0);
    summary.metadata = HEADER_SIZE + body.size;
    jfr_put_bare_metadata(&body);
    uint64_t filler = HEADER_SIZE + body.size;
    put_filler_head(&body, JFR_CELL_SIZE - filler);

    bool is_made = !body.failed;
    if (is_made) {
        struct jfr_header header = make_header(&summary, JFR_CELL_SIZE);
        memcpy(output->cell, &header, HEADER_SIZE);
        memcpy(output->cell + HEADER_SIZE, body.data, body.size);
        output->summary = summary;
        output->chunk = output->size;
        output->filler = output->size + filler;
    }
    jfr_buffer_clear(&body);
    return is_made ? add_cells(output, output->size + JFR_CELL_SIZE) : fail(ENOMEM);
}

/* What the header points at must be whole before step 6. */
uint64_t jfr_output_next_offset(const struct jfr_output *output, struct jfr_buffer *events)
{
    if (events->size < FILLER_HEAD_SIZE)
        put_filler_head(events, FILLER_HEAD_SIZE);
    return output->filler - output->chunk + events->size;
}

bool jfr_output_append(struct jfr_output *output, struct jfr_buffer *events,
                       const struct jfr_chunk_summary *summary)
{
    if (events->size == 0 && !events->failed) {
        output->summary = *summary;
        return write_header(output);
    }
    uint64_t start = output->filler;
    if ((start + events->size) % JFR_CELL_SIZE > JFR_CELL_SIZE - FILLER_HEAD_SIZE)
        put_filler_head(events, FILLER_HEAD_SIZE); /* the next head must lie within one cell */
    uint64_t filler = start + events->size;
    uint64_t cells = (filler + LEAST_FILLER_SIZE + JFR_CELL_SIZE - 1) / JFR_CELL_SIZE;
    uint64_t size = cells * JFR_CELL_SIZE;
    put_filler_head(events, size - filler);
    if (events->failed)
        return fail(ENOMEM);

    if (size > output->size && !grow_filler(output, size))
        return false;
    output->summary = *summary;
    output->filler = filler;
    return write_at(output, start + FILLER_HEAD_SIZE, events->data + FILLER_HEAD_SIZE,
                    events->size - FILLER_HEAD_SIZE) &&
           write_header(output) && write_at(output, start, events->data, FILLER_HEAD_SIZE);
}
