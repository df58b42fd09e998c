/* Each function gives 0 for 0, and if the arena is full. */
#include "agent/carry.h"

#include <stdlib.h>
#include <string.h>

#include "agent/contents.h"

struct move {
    const struct generation *from;
    struct generation *to;
};

/* A key that was made when the arena was full may lack some of its ids. */
static entry_id intern(const struct move *move, struct table *table, const void *key, size_t size,
                       uint64_t value)
{
    return arena_is_full(&move->to->arena) ? 0 : table_intern(table, key, size, value);
}

static entry_id carry_text(const struct move *move, entry_id text)
{
    return text ? generation_intern_text(move->to, text_in(move->from, text)) : 0;
}

static entry_id carry_library(const struct move *move, entry_id id)
{
    const struct entry *entry = table_entry(&move->from->libraries, id);
    struct library library = *(const struct library *)entry->key;
    library.path = carry_text(move, library.path);
    return intern(move, &move->to->libraries, &library, sizeof library, entry->value);
}

static entry_id carry_method(const struct move *move, struct method method)
{
    method.owner = (method.kind == METHOD_C ? carry_library : carry_text)(move, method.owner);
    method.name = carry_text(move, method.name);
    method.signature = carry_text(move, method.signature);
    method.source_file = carry_text(move, method.source_file);
    return intern(move, &move->to->methods, &method, sizeof method, 0);
}

static entry_id carry_frame(const struct move *move, entry_id id)
{
    struct frame_contents old = frame_in(move->from, id);
    entry_id known = table_find(&move->to->frames, old.frame, sizeof *old.frame);
    if (known)
        return known;
    union frame_facts facts = {.method = carry_method(move, *old.method), .line = old.line};
    return intern(move, &move->to->frames, old.frame, sizeof *old.frame, facts.value);
}

static entry_id carry_stack(const struct move *move, entry_id id)
{
    const struct entry *entry = table_entry(&move->from->stacks, id);
    struct recorded_stack *stack = malloc(entry->key_size);
    if (!stack)
        return 0;
    memcpy(stack, entry->key, entry->key_size);
    for (size_t i = 0, count = stack_in(move->from, id).count; i < count; i++)
        stack->frames[i] = carry_frame(move, stack->frames[i]);
    entry_id copy = intern(move, &move->to->stacks, stack, entry->key_size, 0);
    free(stack);
    return copy;
}

static entry_id carry_thread(const struct move *move, entry_id id)
{
    const struct entry *entry = table_entry(&move->from->threads, id);
    struct thread_tag tag;
    memcpy(&tag, entry->key, entry->key_size);
    tag.labels = carry_text(move, tag.labels);
    return intern(move, &move->to->threads, &tag, entry->key_size, 0);
}

void carry_sample(struct recorded_sample *sample, const struct generation *from,
                  struct generation *to)
{
    struct move move = {from, to};
    if (!sample->stack)
        return;
    sample->class = carry_text(&move, sample->class);
    sample->thread = carry_thread(&move, sample->thread);
    sample->stack = carry_stack(&move, sample->stack);
    if (!sample->stack)
        sample->class = sample->thread = 0;
}
