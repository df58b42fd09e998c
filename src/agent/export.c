/* A method, stack or thread is exported with the first sample that has it, and its value then holds
 * the writer's id. */
#include "agent/export.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "agent/contents.h"
#include "common/clocks.h"
#include "jfr/format.h"
#include "report/names.h"

enum { MOST_PENDING_BYTES = 1 << 20, RECENT_FUNCTIONS = 8192 };

/* Each address of a C function is a method of its own here, and to name one is dear. */
struct recent_function {
    uint32_t lifetime; /* of the generation */
    entry_id library;
    uint64_t digest; /* of the symbol */
    uint64_t value;
};

struct export_job {
    struct exporter *exporter;
    struct generation *generation;
    struct jfr_writer *writer;
};

bool exporter_create(struct exporter *exporter, const struct options *options)
{
    *exporter = (struct exporter){
        .options = options,
        .frames = calloc(options->depth + MAX_ADDED_FRAMES + 1, sizeof *exporter->frames),
        .functions = calloc(RECENT_FUNCTIONS, sizeof *exporter->functions)};
    return exporter->frames && exporter->functions;
}

void exporter_destroy(struct exporter *exporter)
{
    symbol_cache_clear(&exporter->symbols);
    kernel_symbols_clear(&exporter->kernel);
    recompiler_clear(&exporter->recompiler);
    live_set_clear(&exporter->live);
    free(exporter->frames);
    free(exporter->functions);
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

/* A method's value is its id, and whether it is a C function rather than one of C++, and one whose
 * library the recording describes. */
enum { IS_PLAIN_C = 1, HAS_LIBRARY = 2, FLAG_BITS = 2 };

static uint64_t method_value(jfr_id id, unsigned flags)
{
    return id << FLAG_BITS | flags;
}

static uint64_t add_c_function(const struct export_job *job, struct c_function found)
{
    char *name = name_of_c_function(found.library, found.symbol);
    /* JMC takes a class such as "[vdso]" for an array, and throws. */
    const char *file = basename(found.library);
    char library_name[NAME_MAX + 1];
    file += strspn(file, "[");
    snprintf(library_name, sizeof library_name, "%.*s", (int)strcspn(file, "]"), file);
    struct jfr_method function = {library_name, name ? name : "[unknown]", NULL};
    jfr_id id = jfr_add_method(job->writer, &function);
    free(name);
    unsigned flags = !found.symbol || strncmp(found.symbol, "_Z", 2) != 0 ? IS_PLAIN_C : 0;
    if (!found.file->real_path)
        return method_value(id, flags);
    const struct library_build *build = &found.file->build;
    jfr_add_library(job->writer, &(struct jfr_library){library_name, found.file->real_path,
                                                       build->id, build->size, build->modified_ns});
    return method_value(id, flags | HAS_LIBRARY);
}

static uint64_t export_c_function(const struct export_job *job, const struct method *method)
{
    struct c_function found = c_function_in(job->generation, method, &job->exporter->symbols);
    uint32_t lifetime = job->generation->lifetime;
    uint64_t digest = XXH3_64bits(found.symbol, found.symbol ? strlen(found.symbol) : 0);
    struct recent_function *recent =
        &job->exporter->functions[(digest + method->owner) % RECENT_FUNCTIONS];
    if (recent->lifetime != lifetime || recent->library != method->owner ||
        recent->digest != digest)
        *recent =
            (struct recent_function){lifetime, method->owner, digest, add_c_function(job, found)};
    return method->offset > INT32_MAX ? recent->value & ~(uint64_t)HAS_LIBRARY : recent->value;
}

static const char *name_of_other(const struct export_job *job, const struct method *method)
{
    if (method->kind != METHOD_KERNEL)
        return plain_name_in(job->generation, method);
    const char *name = kernel_symbols_find(&job->exporter->kernel, method->offset);
    return name ? name : "[kernel]";
}

static uint64_t export_method(const struct export_job *job, const struct method *method)
{
    if (method->kind == METHOD_C)
        return export_c_function(job, method);
    if (method->kind == METHOD_JAVA) {
        struct jfr_method names = {text_in(job->generation, method->owner),
                                   text_in(job->generation, method->name),
                                   text_in(job->generation, method->signature)};
        return method_value(jfr_add_method(job->writer, &names), 0);
    }
    return method_value(add_marker(job->writer, name_of_other(job, method)), 0);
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
    struct frame_contents facts = frame_in(job->generation, id);
    const surefoot_frame *frame = facts.frame;
    struct entry *method = table_entry(&job->generation->methods, facts.method_id);
    if (!method->value)
        method->value = export_method(job, facts.method);
    bool is_bytecode = frame->type == SUREFOOT_FRAME_JAVA || frame->type == SUREFOOT_FRAME_INLINED;
    int32_t bci = is_bytecode && frame->bci != SUREFOOT_NO_BCI ? frame->bci : -1;
    /* A caller's offset already lies in its call, and not after it. */
    if (method->value & HAS_LIBRARY)
        bci = (int32_t)facts.method->offset;
    return (struct jfr_frame){.method = method->value >> FLAG_BITS,
                              .line = facts.line,
                              .bci = bci,
                              .type = type_of(frame, method->value & IS_PLAIN_C)};
}

static jfr_id export_stack(const struct export_job *job, entry_id id)
{
    struct entry *entry = table_entry(&job->generation->stacks, id);
    if (entry->value)
        return entry->value;
    struct stack_contents stack = stack_in(job->generation, id);
    struct jfr_frame *frames = job->exporter->frames;
    prefetch_frames_in(job->generation, stack);
    for (size_t i = 0; i < stack.count; i++)
        frames[i] = export_frame(job, stack.frames[i]);
    if (stack.why_incomplete)
        frames[stack.count++] = incomplete_marker(job->writer, stack.why_incomplete);
    entry->value = jfr_add_stack(job->writer, frames, stack.count, stack.why_incomplete != NULL);
    return entry->value;
}

static jfr_id export_thread(const struct export_job *job, entry_id id)
{
    struct entry *entry = table_entry(&job->generation->threads, id);
    const struct thread_tag *tag = thread_in(job->generation, id);
    const char *labels = tag->labels ? text_in(job->generation, tag->labels) : NULL;
    if (!entry->value)
        entry->value =
            jfr_add_thread(job->writer, &(struct jfr_thread){tag->name, tag->tid, tag->java_id,
                                                             tag->is_virtual, labels});
    return entry->value;
}

/* The method whose inlined callees are unknown follows its marker. */
static void note_unknown_inlining(const struct export_job *job,
                                  const struct recorded_sample *sample)
{
    struct stack_contents stack = stack_in(job->generation, sample->stack);
    bool follows_marker = false;
    for (size_t i = 0; i < stack.count; i++) {
        struct frame_contents facts = frame_in(job->generation, stack.frames[i]);
        if (facts.method->kind == METHOD_JAVA) {
            if (follows_marker)
                recompiler_note(&job->exporter->recompiler,
                                text_in(job->generation, facts.method->owner), sample->amount);
            return;
        }
        follows_marker = facts.frame->type == FRAME_UNKNOWN_INLINING;
    }
}

static jfr_id export_class(const struct export_job *job, entry_id id)
{
    struct entry *entry = table_entry(&job->generation->texts, id);
    if (!entry->value)
        entry->value = jfr_add_class(job->writer, text_in(job->generation, id));
    return entry->value;
}

/* It stays in the recording, so that the total and the shares are true. */
static void export_loss(struct jfr_writer *writer, enum loss loss, struct jfr_sample sample)
{
    struct jfr_frame marker = incomplete_marker(writer, loss_reasons[loss]);
    sample.thread = jfr_add_thread(writer, &(struct jfr_thread){.name = "[unknown]"});
    sample.stack = jfr_add_stack(writer, &marker, 1, true);
    if (event_has_classes(sample.event)) /* the JDK's tools expect one */
        sample.class = jfr_add_class(writer, JFR_UNKNOWN_CLASS);
    jfr_add_sample(writer, &sample);
}

static bool export_sample(const struct export_job *job, const struct recorded_sample *sample)
{
    struct jfr_sample exported = {.event = sample->event,
                                  .state = sample->state,
                                  .time_ns = sample->time_ns,
                                  .amount = sample->amount,
                                  .size = sample->event == JFR_LIVE ? sample->specimen->size
                                                                    : sample->wait_ns};
    if (sample->stack) {
        exported.thread = export_thread(job, sample->thread);
        exported.stack = export_stack(job, sample->stack);
        exported.class = sample->class ? export_class(job, sample->class) : 0;
        jfr_add_sample(job->writer, &exported);
    } else {
        export_loss(job->writer, LOST_MEMORY_LIMIT, exported);
    }
    return jfr_pending_bytes(job->writer) <= MOST_PENDING_BYTES || jfr_flush(job->writer);
}

/* The list is gone through even after a failure, because it owns specimens. */
bool export_samples(struct exporter *exporter, struct generation *generation,
                    struct jfr_writer *writer)
{
    struct export_job job = {exporter, generation, writer};
    bool is_written = true;
    for (const struct recorded_sample *sample = take_oldest_first(generation); sample;
         sample = sample->next) {
        bool is_wanted =
            is_written &&
            options_want_thread(exporter->options, thread_in(generation, sample->thread)->name);
        if (sample->event == JFR_LIVE && is_wanted)
            live_set_add(&exporter->live, sample);
        else if (sample->event == JFR_LIVE)
            specimen_discard(sample->specimen);
        else if (is_wanted)
            is_written = export_sample(&job, sample);
        if (is_wanted && exporter->options->recompile && !event_is_weighed(sample->event))
            note_unknown_inlining(&job, sample);
    }
    live_set_prune(&exporter->live, generation);
    return is_written;
}

void export_nothing(struct generation *generation)
{
    for (const struct recorded_sample *at = take_oldest_first(generation); at; at = at->next)
        if (at->event == JFR_LIVE)
            specimen_discard(at->specimen);
}

bool export_census(struct exporter *exporter, struct generation *generation,
                   struct jfr_writer *writer)
{
    struct export_job job = {exporter, generation, writer};
    const struct live_set *live = &exporter->live;
    uint64_t untested = 0;
    for (size_t i = 0; i < live->count; i++)
        if (live_set_fate(live, &live->samples[i], generation) == FATE_UNTESTED)
            untested += live->samples[i].amount;
    jfr_add_census(writer, untested);
    for (size_t i = 0; i < live->count; i++)
        if (live_set_fate(live, &live->samples[i], generation) == FATE_ALIVE &&
            !export_sample(&job, &live->samples[i]))
            return false;
    return true;
}

void export_crash(struct exporter *exporter, struct generation *generation,
                  struct jfr_writer *writer, const struct recorded_sample *place)
{
    struct export_job job = {exporter, generation, writer};
    jfr_add_crash(writer, place->thread ? export_thread(&job, place->thread) : 0,
                  place->stack ? export_stack(&job, place->stack) : 0);
}

/* Nobody knows whether a lost object lives. */
void export_losses(struct recording *recording, struct jfr_writer *writer)
{
    for (enum loss loss = 0; loss < LOSS_COUNT; loss++) {
        for (enum jfr_event event = 0; event < JFR_EVENT_COUNT; event++) {
            uint64_t amount = atomic_exchange(&recording->lost[loss][event], 0);
            if (amount && event != JFR_LIVE)
                export_loss(writer, loss,
                            (struct jfr_sample){.event = event,
                                                .time_ns = clock_ns(CLOCK_MONOTONIC),
                                                .amount = amount,
                                                .size = amount});
        }
    }
}
