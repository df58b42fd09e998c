#include "agent/scribe.h"

#include <unistd.h>

#include "agent/threads.h"
#include "agent/wall.h"
#include "agent/wall_ticker.h"
#include "common/clocks.h"

static void close_file(struct scribe *scribe)
{
    jfr_writer_free(scribe->writer);
    scribe->writer = NULL;
    if (options_rotate(scribe->options) && scribe->fd >= 0)
        close(scribe->fd);
}

static bool begin_file(struct scribe *scribe)
{
    if (options_rotate(scribe->options))
        scribe->fd = scribe->open_next(++scribe->files);
    scribe->file_start_ns = scribe->chunk_start_ns = clock_ns(CLOCK_MONOTONIC);
    scribe->writer = scribe->fd >= 0 ? jfr_writer_create(scribe->fd, &scribe->settings) : NULL;
    return scribe->writer != NULL;
}

bool scribe_open(struct scribe *scribe, const struct options *options, struct recording *recording,
                 const struct jfr_settings *settings, int fd, series_opener open_next)
{
    *scribe = (struct scribe){.options = options,
                              .recording = recording,
                              .settings = *settings,
                              .fd = fd,
                              .open_next = open_next,
                              .cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID)};
    return exporter_create(&scribe->exporter, options) && begin_file(scribe);
}

void scribe_close(struct scribe *scribe)
{
    close_file(scribe);
    for (int i = 0; i < 2; i++) /* after a failure, samples may be left */
        export_nothing(&scribe->recording->generations[i]);
    exporter_destroy(&scribe->exporter);
}

static void add_statistics(struct scribe *scribe)
{
    struct jfr_statistics statistics = {
        .cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID) - scribe->cpu_ns,
        .walks = atomic_exchange(&scribe->recording->walks, 0),
        .walk_ns = atomic_exchange(&scribe->recording->walk_ns, 0),
        .samples_over_memory_limit =
            atomic_exchange(&scribe->recording->samples_over_memory_limit, 0),
    };
    scribe->cpu_ns += statistics.cpu_ns;
    threads_count(&statistics);
    jfr_add_statistics(scribe->writer, &statistics);
}

static bool write_generation(struct scribe *scribe, struct generation *generation, bool ends_chunk)
{
    bool takes_census = ends_chunk && options_interval(scribe->options, JFR_LIVE);
    if (!export_samples(&scribe->exporter, generation, scribe->writer) ||
        (takes_census && !export_census(&scribe->exporter, generation, scribe->writer)))
        return false;
    export_losses(scribe->recording, scribe->writer);
    add_statistics(scribe);
    return jfr_flush(scribe->writer);
}

uint64_t scribe_file_due_ns(const struct scribe *scribe)
{
    uint64_t loop_ns = scribe->options->loop_ns;
    return loop_ns ? scribe->file_start_ns + loop_ns : UINT64_MAX;
}

static bool is_file_full(const struct scribe *scribe)
{
    const struct options *options = scribe->options;
    return clock_ns(CLOCK_MONOTONIC) >= scribe_file_due_ns(scribe) ||
           (options->file_size && jfr_file_bytes(scribe->writer) >= options->file_size);
}

/* A JVM that runs out of memory is often killed, and then has only its last census. So one is also
 * due as the heap grows. */
static bool is_census_due(const struct scribe *scribe)
{
    const uint64_t longest_ns = 30 * (uint64_t)NS_PER_SECOND;
    uint64_t most = scribe->most_alive_bytes;
    return options_interval(scribe->options, JFR_LIVE) &&
           (clock_ns(CLOCK_MONOTONIC) - scribe->chunk_start_ns >= longest_ns ||
            scribe->exporter.live.alive_bytes > most + most / 4);
}

static bool end_generation(struct scribe *scribe)
{
    wall_ticker_hold();
    wall_settle(scribe->recording, threads_roster(), true);
    struct generation *old = recording_turn(scribe->recording);
    wall_ticker_release();
    bool is_written = write_generation(scribe, old, true);
    struct recording *recording = scribe->recording;
    live_set_carry(&scribe->exporter.live, old, &recording->generations[recording->current]);
    scribe->chunk_start_ns = clock_ns(CLOCK_MONOTONIC);
    if (scribe->exporter.live.alive_bytes > scribe->most_alive_bytes)
        scribe->most_alive_bytes = scribe->exporter.live.alive_bytes;
    generation_empty(old);
    return is_written;
}

bool scribe_seal(struct scribe *scribe, uint64_t *length)
{
    if (!end_generation(scribe))
        return false;
    *length = jfr_file_bytes(scribe->writer);
    return jfr_next_chunk(scribe->writer);
}

bool scribe_add_crash(struct scribe *scribe, struct generation *generation,
                      const struct recorded_sample *place)
{
    scribe->exporter.kernel.was_read = true; /* libc would allocate for it */
    export_crash(&scribe->exporter, generation, scribe->writer, place);
    /* This much is safe before the last flush, which needs locks that others may hold for good. */
    return export_samples(&scribe->exporter, generation, scribe->writer) &&
           jfr_flush(scribe->writer) && scribe_flush(scribe, true);
}

bool scribe_flush(struct scribe *scribe, bool is_last)
{
    struct recording *recording = scribe->recording;
    if (!is_last)
        recompiler_run(&scribe->exporter.recompiler);
    if (!is_last && is_file_full(scribe)) {
        if (!end_generation(scribe))
            return false;
        close_file(scribe);
        return begin_file(scribe);
    }
    if (!is_last && recording->is_crowded)
        return scribe_seal(scribe, &(uint64_t){0});
    wall_ticker_hold();
    wall_settle(recording, threads_roster(), false);
    wall_ticker_release();
    return write_generation(scribe, &recording->generations[recording->current], is_last) &&
           (is_last || !is_census_due(scribe) || scribe_seal(scribe, &(uint64_t){0}));
}
