/* A user counts itself in before it looks at `current` again, and recording_turn() does the two in
 * the other order, so one of them always sees the other. */
#include "agent/recording.h"

#include <string.h>
#include <sys/eventfd.h>
#include <time.h>

#include "common/clocks.h"

/* The two arenas get half of the limit. The rest is for symbols, workspaces and the writer. */
enum { ARENAS_IN_LIMIT = 4 };

void generation_empty(struct generation *generation)
{
    /* The buckets take 5% of the arena. Most of the rest goes to stacks and samples. */
    struct arena *arena = &generation->arena;
    arena_empty(arena);
    static atomic_uint lifetimes;
    generation->lifetime = ++lifetimes;
    table_create(&generation->texts, arena, arena->size / 1024);
    table_create(&generation->libraries, arena, arena->size / 16384);
    table_create(&generation->methods, arena, arena->size / 1024);
    table_create(&generation->frames, arena, arena->size / 256);
    table_create(&generation->stacks, arena, arena->size / 256);
    table_create(&generation->threads, arena, arena->size / 1024);
}

entry_id generation_intern_thread(struct generation *generation, const struct thread_tag *tag)
{
    size_t size = offsetof(struct thread_tag, name) + strlen(tag->name) + 1;
    return table_intern(&generation->threads, tag, size, 0);
}

entry_id generation_intern_text(struct generation *generation, const char *text)
{
    return table_intern(&generation->texts, text, strlen(text) + 1, 0);
}

bool recording_create(struct recording *recording, size_t memory_limit)
{
    *recording = (struct recording){.alarm = -1};
    for (int i = 0; i < 2; i++) {
        if (!arena_create(&recording->generations[i].arena, memory_limit / ARENAS_IN_LIMIT))
            return false;
        generation_empty(&recording->generations[i]);
    }
    return true;
}

void recording_destroy(struct recording *recording)
{
    for (int i = 0; i < 2; i++)
        arena_destroy(&recording->generations[i].arena);
}

struct generation *recording_enter(struct recording *recording)
{
    for (;;) {
        unsigned current = recording->current;
        struct generation *generation = &recording->generations[current];
        generation->users++;
        if (recording->current == current)
            return generation;
        generation->users--;
    }
}

void recording_leave(struct recording *recording, struct generation *generation)
{
    bool is_crowded = generation->arena.used > generation->arena.size / 2 &&
                      generation == &recording->generations[recording->current];
    if (is_crowded && !atomic_exchange(&recording->is_crowded, true))
        eventfd_write(recording->alarm, 1);
    generation->users--;
}

bool recording_add(struct recording *recording, struct generation *generation,
                   const struct recorded_sample *sample)
{
    struct recorded_sample *copy =
        sample->stack && sample->thread ? arena_take(&generation->arena, sizeof *copy) : NULL;
    uint64_t count = event_is_weighed(sample->event) ? 1 : sample->amount;
    if (!copy) {
        recording->samples_over_memory_limit += count;
        recording->lost[LOST_MEMORY_LIMIT][sample->event] += sample->amount;
        return false;
    }
    recording->samples += count;
    *copy = *sample;
    copy->next = generation->samples;
    while (!atomic_compare_exchange_weak(&generation->samples, &copy->next, copy))
        continue;
    return true;
}

void recording_add_stackless(struct recording *recording, const struct thread_tag *tag,
                             uint32_t end, enum jfr_event event, uint64_t amount)
{
    struct generation *generation = recording_enter(recording);
    struct recorded_stack none = {end};
    recording_add(
        recording, generation,
        &(struct recorded_sample){.time_ns = clock_ns(CLOCK_MONOTONIC),
                                  .amount = amount,
                                  .thread = generation_intern_thread(generation, tag),
                                  .stack = table_intern(&generation->stacks, &none, sizeof none, 0),
                                  .event = event});
    recording_leave(recording, generation);
}

struct generation *recording_turn(struct recording *recording)
{
    enum { PAUSE_NS = 50000 }; /* a user may be waiting for this very CPU */
    struct generation *old = &recording->generations[atomic_fetch_xor(&recording->current, 1)];
    while (old->users > 0)
        sleep_ns(PAUSE_NS);
    recording->is_crowded = false;
    return old;
}
