#include "agent/scribe.h"

#include <unistd.h>

#include "agent/clocks.h"
#include "agent/rotation.h"
#include "agent/threads.h"
#include "agent/wall.h"

static void close_file(struct scribe *scribe)
{
    jfr_writer_free(scribe->writer);
    scribe->writer = NULL;
    if (options_rotate(scribe->options) && scribe->fd >= 0)
        close(scribe->fd);
}

static bool begin_file(struct scribe *scribe)
{
    const struct options *options = scribe->options;
    if (options_rotate(options))
        scribe->fd = rotation_open(options->file, ++scribe->files, options->kept_files);
    scribe->file_start_ns = clock_ns(CLOCK_MONOTONIC);
    scribe->writer = scribe->fd >= 0 ? jfr_writer_create(scribe->fd, &scribe->settings) : NULL;
    return scribe->writer != NULL;
}

bool scribe_open(struct scribe *scribe, const struct options *options, struct recording *recording,
                 const struct jfr_settings *settings, int fd)
{
    *scribe = (struct scribe){.options = options,
                              .recording = recording,
                              .settings = *settings,
                              .fd = fd,
                              .cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID)};
    return exporter_create(&scribe->exporter, options->depth) && begin_file(scribe);
}

void scribe_close(struct scribe *scribe)
{
    close_file(scribe);
    exporter_destroy(&scribe->exporter);
}

static void add_statistics(struct scribe *scribe, uint64_t samples_over_memory_limit)
{
    struct jfr_statistics statistics = {
        .cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID) - scribe->cpu_ns,
        .walks = atomic_exchange(&scribe->recording->walks, 0),
        .walk_ns = atomic_exchange(&scribe->recording->walk_ns, 0),
        .samples_over_memory_limit = samples_over_memory_limit,
    };
    scribe->cpu_ns += statistics.cpu_ns;
    threads_count(&statistics);
    jfr_add_statistics(scribe->writer, &statistics);
}

static bool write_generation(struct scribe *scribe, struct generation *generation)
{
    if (!export_samples(&scribe->exporter, generation, scribe->writer))
        return false;
    add_statistics(scribe, export_losses(scribe->recording, scribe->writer));
    return jfr_flush(scribe->writer);
}

static bool is_file_full(const struct scribe *scribe)
{
    const struct options *options = scribe->options;
    uint64_t age_ns = clock_ns(CLOCK_MONOTONIC) - scribe->file_start_ns;
    return (options->loop_ns && age_ns >= options->loop_ns) ||
           (options->file_size && jfr_file_bytes(scribe->writer) >= options->file_size);
}

bool scribe_flush(struct scribe *scribe, bool is_last)
{
    struct recording *recording = scribe->recording;
    bool ends_file = !is_last && is_file_full(scribe);
    bool ends_chunk = ends_file || (!is_last && recording->is_crowded);
    wall_settle(recording, threads_first(), ends_chunk);
    if (!ends_chunk)
        return write_generation(scribe, &recording->generations[recording->current]);

    struct generation *old = recording_turn(recording);
    bool is_written = write_generation(scribe, old);
    generation_empty(old);
    if (!is_written || !ends_file)
        return is_written && jfr_next_chunk(scribe->writer);
    close_file(scribe);
    return begin_file(scribe);
}
