/* Reads stacks and names back out of a generation. It reads library files, and nothing of the JVM.
 */
#ifndef SUREFOOT_AGENT_CONTENTS_H
#define SUREFOOT_AGENT_CONTENTS_H

#include "agent/library.h"
#include "agent/recording.h"

extern const char *const loss_reasons[LOSS_COUNT];

const char *text_in(const struct generation *generation, entry_id text);
const struct thread_tag *thread_in(const struct generation *generation, entry_id thread);

struct stack_contents {
    const entry_id *frames; /* innermost first */
    size_t count;
    const char *why_incomplete; /* or NULL */
};
struct stack_contents stack_in(const struct generation *generation, entry_id stack);

struct frame_contents {
    const surefoot_frame *frame;
    int32_t line;
    entry_id method_id;
    const struct method *method;
};
struct frame_contents frame_in(const struct generation *generation, entry_id frame);

/* Lets the loads of frame_in() for a whole stack wait for memory together. */
void prefetch_frames_in(const struct generation *generation, struct stack_contents stack);

struct c_function {
    const char *library;               /* its path */
    const char *symbol;                /* mangled, or NULL; it lasts until the cache is next used */
    const struct cached_library *file; /* as long */
};
struct c_function c_function_in(const struct generation *generation, const struct method *method,
                                struct symbol_cache *cache);

/* Of a stub or a marker. */
const char *plain_name_in(const struct generation *generation, const struct method *method);

/* Takes the samples that have come since the last call. */
struct recorded_sample *take_oldest_first(struct generation *generation);

#endif
