/* A method, stack or thread is exported with the first sample that has it, and its value then holds
 * the writer's id. */
#include "agent/export.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent/clocks.h"
#include "jfr/format.h"
#include "report/names.h"

enum { MOST_PENDING_BYTES = 1 << 20 };

static const char *const loss_reasons[LOSS_COUNT] = {
    [LOST_MEMORY_LIMIT] = "memory limit",
    [LOST_NO_WORKSPACE] = "too many walks at once",
    [LOST_BETWEEN_TICKS] = "ran between ticks",
};

struct export_job {
    struct exporter *exporter;
    struct generation *generation;
    struct jfr_writer *writer;
};

bool exporter_create(struct exporter *exporter, const struct options *options)
{
    *exporter = (struct exporter){
        .recompiles = options->recompile,
        .frames = calloc(options->depth + MAX_ADDED_FRAMES + 1, sizeof *exporter->frames)};
    return exporter->frames != NULL;
}

void exporter_destroy(struct exporter *exporter)
{
    symbol_cache_clear(&exporter->symbols);
    kernel_symbols_clear(&exporter->kernel);
    recompiler_clear(&exporter->recompiler);
    free(exporter->frames);
}

static const char *text_of(const struct export_job *job, entry_id text)
{
    return (const char *)table_entry(&job->generation->texts, text)->key;
}

static jfr_id add_marker(struct jfr_writer *writer, const char *name)
{
    return jfr_add_method(writer, &(struct jfr_method){"", name, NULL});
}

static struct jfr_frame incomplete_marker(struct jfr_writer *writer, const char *reason)
{
    char name[128];
    snprintf(name, sizeof name, JFR_INCOMPLETE_PREFIX "%s]", reason);
    return (struct jfr_frame){add_marker(writer, name), -1, -1, JFR_CPP};
}

/* A method's value is its id, and whether it is a C function rather than one of C++. */
static uint64_t method_value(jfr_id id, bool is_plain_c)
{
    return id << 1 | is_plain_c;
}

static uint64_t export_c_function(const struct export_job *job, const struct method *method)
{
    const struct entry *library = table_entry(&job->generation->libraries, method->owner);
    const char *path = text_of(job, ((const struct library *)library->key)->path);
    const surefoot_symbols *symbols =
        symbol_cache_get(&job->exporter->symbols, path, library->value);
    const char *symbol = symbols ? surefoot_symbols_find(symbols, method->offset) : NULL;
    char *name = name_of_c_function(path, symbol);
    /* JMC takes a class such as "[vdso]" for an array, and throws. */
    const char *file = basename(path);
    char library_name[NAME_MAX + 1];
    file += strspn(file, "[");
    snprintf(library_name, sizeof library_name, "%.*s", (int)strcspn(file, "]"), file);
    struct jfr_method function = {library_name, name ? name : "[unknown]", NULL};
    jfr_id id = jfr_add_method(job->writer, &function);
    free(name);
    return method_value(id, !symbol || strncmp(symbol, "_Z", 2) != 0);
}

static const char *name_of_other(const struct export_job *job, const struct method *method)
{
    if (method->kind == METHOD_STUB)
        return text_of(job, method->name);
    if (method->kind == METHOD_KERNEL) {
        const char *name = kernel_symbols_find(&job->exporter->kernel, method->offset);
        return name ? name : "[kernel]";
    }
    return method->offset == SUREFOOT_FRAME_GAP       ? "[missing C frames]"
           : method->offset == FRAME_UNKNOWN_INLINING ? JFR_UNKNOWN_CALLEES
                                                      : "[unknown]";
}

static uint64_t export_method(const struct export_job *job, const struct method *method)
{
    if (method->kind == METHOD_C)
        return export_c_function(job, method);
    if (method->kind == METHOD_JAVA) {
        struct jfr_method names = {text_of(job, method->owner), text_of(job, method->name),
                                   text_of(job, method->signature)};
        return method_value(jfr_add_method(job->writer, &names), false);
    }
    return method_value(add_marker(job->writer, name_of_other(job, method)), false);
}

static enum jfr_frame_type type_of(const surefoot_frame *frame, bool is_plain_c)
{
    enum { C2_LEVEL = 4 };
    if (frame->type == SUREFOOT_FRAME_JAVA)
        return frame->level == 0 ? JFR_INTERPRETED : frame->level < C2_LEVEL ? JFR_C1 : JFR_C2;
    if (frame->type == FRAME_KERNEL)
        return JFR_KERNEL;
    if (frame->type == SUREFOOT_FRAME_INLINED)
        return JFR_INLINED;
    return frame->type == SUREFOOT_FRAME_NATIVE_METHOD || is_plain_c ? JFR_NATIVE : JFR_CPP;
}

static struct jfr_frame export_frame(const struct export_job *job, entry_id id)
{
    const struct entry *entry = table_entry(&job->generation->frames, id);
    const surefoot_frame *frame = (const surefoot_frame *)entry->key;
    union frame_facts facts = {.value = entry->value};
    struct entry *method = table_entry(&job->generation->methods, facts.method);
    if (!method->value)
        method->value = export_method(job, (const struct method *)method->key);
    bool is_bytecode = frame->type == SUREFOOT_FRAME_JAVA || frame->type == SUREFOOT_FRAME_INLINED;
    return (struct jfr_frame){.method = method->value >> 1,
                              .line = facts.line,
                              .bci = is_bytecode && frame->bci != SUREFOOT_NO_BCI ? frame->bci : -1,
                              .type = type_of(frame, method->value & 1)};
}

static size_t depth_of(const struct entry *stack)
{
    return (stack->key_size - sizeof(struct recorded_stack)) / sizeof(entry_id);
}

static jfr_id export_stack(const struct export_job *job, entry_id id)
{
    struct entry *entry = table_entry(&job->generation->stacks, id);
    if (entry->value)
        return entry->value;
    const struct recorded_stack *stack = (const struct recorded_stack *)entry->key;
    struct jfr_frame *frames = job->exporter->frames;
    size_t count = depth_of(entry);
    for (size_t i = 0; i < count; i++)
        frames[i] = export_frame(job, stack->frames[i]);
    const char *reason = count == 0 ? "no frames" : NULL;
    if (stack->end == END_BETWEEN_TICKS)
        reason = loss_reasons[LOST_BETWEEN_TICKS];
    else if (stack->end != SUREFOOT_END_ROOT)
        reason = surefoot_end_name(stack->end);
    if (reason)
        frames[count++] = incomplete_marker(job->writer, reason);
    entry->value = jfr_add_stack(job->writer, frames, count, reason != NULL);
    return entry->value;
}

static jfr_id export_thread(const struct export_job *job, entry_id id)
{
    struct entry *entry = table_entry(&job->generation->threads, id);
    const struct thread_label *label = (const struct thread_label *)entry->key;
    if (!entry->value)
        entry->value = jfr_add_thread(
            job->writer, &(struct jfr_thread){label->name, label->tid, label->java_id});
    return entry->value;
}

/* The method whose inlined callees are unknown follows its marker. */
static void note_unknown_inlining(const struct export_job *job,
                                  const struct recorded_sample *sample)
{
    const struct entry *entry = table_entry(&job->generation->stacks, sample->stack);
    const struct recorded_stack *stack = (const struct recorded_stack *)entry->key;
    bool follows_marker = false;
    for (size_t i = 0; i < depth_of(entry); i++) {
        const struct entry *frame = table_entry(&job->generation->frames, stack->frames[i]);
        union frame_facts facts = {.value = frame->value};
        const struct method *method =
            (const struct method *)table_entry(&job->generation->methods, facts.method)->key;
        if (method->kind == METHOD_JAVA) {
            if (follows_marker)
                recompiler_note(&job->exporter->recompiler, text_of(job, method->owner),
                                sample->count);
            return;
        }
        follows_marker = ((const surefoot_frame *)frame->key)->type == FRAME_UNKNOWN_INLINING;
    }
}

static struct recorded_sample *take_oldest_first(struct generation *generation)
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

bool export_samples(struct exporter *exporter, struct generation *generation,
                    struct jfr_writer *writer)
{
    struct export_job job = {exporter, generation, writer};
    for (const struct recorded_sample *sample = take_oldest_first(generation); sample;
         sample = sample->next) {
        jfr_add_sample(writer, &(struct jfr_sample){.event = sample->event,
                                                    .state = sample->state,
                                                    .time_ns = sample->time_ns,
                                                    .thread = export_thread(&job, sample->thread),
                                                    .stack = export_stack(&job, sample->stack),
                                                    .count = sample->count});
        if (exporter->recompiles)
            note_unknown_inlining(&job, sample);
        if (jfr_pending_bytes(writer) > MOST_PENDING_BYTES && !jfr_flush(writer))
            return false;
    }
    return true;
}

static void export_loss(struct jfr_writer *writer, enum loss loss, enum jfr_event event,
                        uint64_t count)
{
    struct jfr_frame marker = incomplete_marker(writer, loss_reasons[loss]);
    struct jfr_thread nobody = {.name = "[unknown]"};
    jfr_add_sample(writer, &(struct jfr_sample){.event = event,
                                                .time_ns = clock_ns(CLOCK_MONOTONIC),
                                                .thread = jfr_add_thread(writer, &nobody),
                                                .stack = jfr_add_stack(writer, &marker, 1, true),
                                                .count = (uint32_t)count});
}

/* They stay in the recording, so that its total and its shares are true. */
uint64_t export_losses(struct recording *recording, struct jfr_writer *writer)
{
    uint64_t over_memory_limit = 0;
    for (enum loss loss = 0; loss < LOSS_COUNT; loss++) {
        for (enum jfr_event event = 0; event < JFR_EVENT_COUNT; event++) {
            uint64_t count = atomic_exchange(&recording->lost[loss][event], 0);
            if (count)
                export_loss(writer, loss, event, count);
            over_memory_limit += loss == LOST_MEMORY_LIMIT ? count : 0;
        }
    }
    return over_memory_limit;
}
