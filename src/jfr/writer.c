/* Gathers events and constants, and hands them to write_order.c at each flush. */
#include "jfr/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "common/clocks.h"
#include "common/events.h"
#include "jfr/write_constants.h"
#include "jfr/write_events.h"
#include "jfr/write_order.h"

enum { ID_AFTER_FAILURE = 1, COARSEST_CLOCK_NS = 10000000 };

struct jfr_writer {
    const struct jfr_settings *settings;
    struct jfr_output output;
    struct jfr_buffer events;
    struct jfr_new_constants constants;
    uint64_t monotonic_to_real_ns; /* found anew for each chunk */
    uint64_t census_ns;
    bool is_chunk_new; /* it still lacks its metadata and a checkpoint */
    int error;
};

static uint64_t real_now(const struct jfr_writer *writer)
{
    return clock_ns(CLOCK_MONOTONIC) + writer->monotonic_to_real_ns;
}

static bool has_failed(struct jfr_writer *writer)
{
    if (!writer->error && (writer->events.failed || writer->constants.failed))
        writer->error = ENOMEM;
    return writer->error != 0;
}

static bool begin_chunk(struct jfr_writer *writer)
{
    uint64_t start_ns = clock_ns(CLOCK_REALTIME);
    writer->monotonic_to_real_ns = start_ns - clock_ns(CLOCK_MONOTONIC);
    /* The start is the chunk's stamp, so it must change even if the clock is coarse. */
    uint64_t previous_ns = writer->output.summary.start_ns;
    if (start_ns <= previous_ns && previous_ns - start_ns < COARSEST_CLOCK_NS)
        start_ns = previous_ns + 1;
    if (!jfr_output_begin_chunk(&writer->output, start_ns)) {
        writer->error = errno;
        return false;
    }
    writer->is_chunk_new = true;
    jfr_forget_constants(&writer->constants);
    jfr_begin_constants(&writer->constants);
    jfr_put_settings(&writer->events, start_ns, writer->settings);
    return jfr_flush(writer);
}

/* With O_APPEND, Linux ignores the offset of a write. */
static bool is_fit_for_recording(int fd)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return false;
    if (status.st_size == 0 && !(fcntl(fd, F_GETFL) & O_APPEND))
        return true;
    errno = EINVAL;
    return false;
}

struct jfr_writer *jfr_writer_create(int fd, const struct jfr_settings *settings)
{
    struct jfr_writer *writer = is_fit_for_recording(fd) ? calloc(1, sizeof *writer) : NULL;
    if (!writer)
        return NULL;
    writer->settings = settings;
    writer->output.fd = fd;
    if (begin_chunk(writer))
        return writer;
    int error = writer->error;
    jfr_writer_free(writer);
    errno = error;
    return NULL;
}

jfr_id jfr_add_method(struct jfr_writer *writer, const struct jfr_method *method)
{
    jfr_id id = has_failed(writer) ? 0 : jfr_define_method(&writer->constants, method);
    return id ? id : ID_AFTER_FAILURE;
}

jfr_id jfr_add_class(struct jfr_writer *writer, const char *name)
{
    jfr_id id = has_failed(writer) ? 0 : jfr_define_class(&writer->constants, name);
    return id ? id : ID_AFTER_FAILURE;
}

jfr_id jfr_add_thread(struct jfr_writer *writer, const struct jfr_thread *thread)
{
    return has_failed(writer) ? ID_AFTER_FAILURE : jfr_define_thread(&writer->constants, thread);
}

jfr_id jfr_add_stack(struct jfr_writer *writer, const struct jfr_frame *frames, size_t count,
                     bool is_incomplete)
{
    jfr_id id =
        has_failed(writer) ? 0 : jfr_define_stack(&writer->constants, frames, count, is_incomplete);
    return id ? id : ID_AFTER_FAILURE;
}

void jfr_add_library(struct jfr_writer *writer, const struct jfr_library *library)
{
    if (!has_failed(writer))
        jfr_put_library(&writer->events, real_now(writer), library, &writer->constants.libraries);
}

void jfr_add_sample(struct jfr_writer *writer, const struct jfr_sample *sample)
{
    uint64_t time_ns = sample->time_ns + writer->monotonic_to_real_ns;
    if (has_failed(writer))
        return;
    if (event_is_weighed(sample->event))
        jfr_put_weighed_sample(&writer->events, &writer->constants, time_ns, writer->census_ns,
                               sample);
    else
        jfr_put_sample(&writer->events, time_ns, sample,
                       writer->settings->intervals[sample->event]);
}

void jfr_add_census(struct jfr_writer *writer, uint64_t untested_bytes)
{
    writer->census_ns = real_now(writer);
    if (!has_failed(writer))
        jfr_put_census(&writer->events, writer->census_ns, untested_bytes);
}

void jfr_add_statistics(struct jfr_writer *writer, const struct jfr_statistics *statistics)
{
    if (!has_failed(writer))
        jfr_put_statistics(&writer->events, real_now(writer), statistics);
}

void jfr_add_crash(struct jfr_writer *writer, jfr_id thread, jfr_id stack)
{
    if (!has_failed(writer))
        jfr_put_crash(&writer->events, real_now(writer), thread, stack);
}

size_t jfr_pending_bytes(const struct jfr_writer *writer)
{
    return writer->events.size + jfr_pending_constant_bytes(&writer->constants);
}

uint64_t jfr_file_bytes(const struct jfr_writer *writer)
{
    return writer->output.size;
}

static bool write_pending(struct jfr_writer *writer)
{
    struct jfr_buffer *events = &writer->events;
    struct jfr_chunk_summary summary = writer->output.summary;
    uint64_t now_ns = real_now(writer);
    summary.duration_ns = now_ns > summary.start_ns ? now_ns - summary.start_ns : 0;
    if (writer->is_chunk_new) {
        summary.metadata = jfr_output_next_offset(&writer->output, events);
        jfr_put_metadata(events, summary.start_ns);
    }
    if (jfr_pending_constant_bytes(&writer->constants) > 0) {
        uint64_t offset = jfr_output_next_offset(&writer->output, events);
        int64_t back = writer->is_chunk_new ? 0 : (int64_t)(summary.last_checkpoint - offset);
        jfr_put_checkpoint(events, &writer->constants, summary.start_ns, back);
        summary.last_checkpoint = offset;
    }
    writer->is_chunk_new = false;
    return jfr_output_append(&writer->output, events, &summary);
}

bool jfr_flush(struct jfr_writer *writer)
{
    if (!has_failed(writer) && !write_pending(writer))
        writer->error = errno;
    jfr_buffer_clear(&writer->events);
    if (!writer->error)
        return true;
    jfr_forget_constants(&writer->constants);
    errno = writer->error;
    return false;
}

bool jfr_next_chunk(struct jfr_writer *writer)
{
    return jfr_flush(writer) && begin_chunk(writer);
}

void jfr_writer_free(struct jfr_writer *writer)
{
    if (!writer)
        return;
    jfr_buffer_clear(&writer->events);
    jfr_forget_constants(&writer->constants);
    free(writer);
}
