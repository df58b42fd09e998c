#include "agent/contents.h"

#include "jfr/format.h"

const char *const loss_reasons[LOSS_COUNT] = {
    [LOST_MEMORY_LIMIT] = "memory limit",           [LOST_NO_WORKSPACE] = "too many walks at once",
    [LOST_BETWEEN_TICKS] = "ran between ticks",     [LOST_IN_SCOPES] = "virtual threads left out",
    [LOST_AT_THREAD_END] = "after the last sample",
};

const char *text_in(const struct generation *generation, entry_id text)
{
    return (const char *)table_entry(&generation->texts, text)->key;
}

const struct thread_tag *thread_in(const struct generation *generation, entry_id thread)
{
    return (const struct thread_tag *)table_entry(&generation->threads, thread)->key;
}

struct stack_contents stack_in(const struct generation *generation, entry_id stack)
{
    const struct entry *entry = table_entry(&generation->stacks, stack);
    const struct recorded_stack *recorded = (const struct recorded_stack *)entry->key;
    size_t count = (entry->key_size - sizeof *recorded) / sizeof(entry_id);
    const char *reason = count == 0 ? "no frames" : NULL;
    if (recorded->end == END_BETWEEN_TICKS)
        reason = loss_reasons[LOST_BETWEEN_TICKS];
    else if (recorded->end == END_BRIEF_WAIT)
        reason = "wait too brief";
    else if (recorded->end != SUREFOOT_END_ROOT)
        reason = surefoot_end_name(recorded->end);
    return (struct stack_contents){recorded->frames, count, reason};
}

struct frame_contents frame_in(const struct generation *generation, entry_id frame)
{
    const struct entry *entry = table_entry(&generation->frames, frame);
    union frame_facts facts = {.value = entry->value};
    return (struct frame_contents){
        (const surefoot_frame *)entry->key, facts.line, facts.method,
        (const struct method *)table_entry(&generation->methods, facts.method)->key};
}

void prefetch_frames_in(const struct generation *generation, struct stack_contents stack)
{
    for (size_t i = 0; i < stack.count; i++)
        __builtin_prefetch(frame_in(generation, stack.frames[i]).method);
}

struct c_function c_function_in(const struct generation *generation, const struct method *method,
                                struct symbol_cache *cache)
{
    const struct entry *library = table_entry(&generation->libraries, method->owner);
    const char *path = text_in(generation, ((const struct library *)library->key)->path);
    const struct cached_library *file = symbol_cache_get(cache, path, library->value);
    return (struct c_function){
        path, file->symbols ? surefoot_symbols_find(file->symbols, method->offset) : NULL, file};
}

const char *plain_name_in(const struct generation *generation, const struct method *method)
{
    if (method->kind == METHOD_STUB)
        return text_in(generation, method->name);
    switch (method->offset) {
    case SUREFOOT_FRAME_GAP:
        return "[missing C frames]";
    case FRAME_IN_THAW:
        return "[frames being thawed]";
    case FRAME_UNKNOWN_INLINING:
        return JFR_UNKNOWN_CALLEES;
    case FRAME_LEFT_OUT:
        return "[frames left out]";
    case FRAME_PINNED:
        return "[pinned]";
    default:
        return "[unknown]";
    }
}

struct recorded_sample *take_oldest_first(struct generation *generation)
{
    struct recorded_sample *oldest = NULL;
    struct recorded_sample *rest = atomic_exchange(&generation->samples, NULL);
    while (rest) {
        struct recorded_sample *sample = rest;
        rest = sample->next;
        sample->next = oldest;
        oldest = sample;
    }
    return oldest;
}
