/* What has been sampled, until it is written. It is kept in one of two generations, each of which
 * becomes one chunk of the file. When the current one is half full, new samples go to the other,
 * and it is written out and emptied. So memory stays flat however many stacks there are.
 *
 * A generation's tables share one capped arena:
 *
 *   table      key                     value
 *   texts      a string with its NUL   none
 *   libraries  struct library          its fingerprint
 *   methods    struct method           the exporter's
 *   frames     a surefoot_frame        union frame_facts
 *   stacks     struct recorded_stack   the exporter's
 *   threads    struct thread_tag     the exporter's
 *
 * A method holds copies of its names, so a recording stays true when code is unloaded. Every sample
 * is counted: with its stack, or as lost. */
#ifndef SUREFOOT_AGENT_RECORDING_H
#define SUREFOOT_AGENT_RECORDING_H

#include "agent/kernel_stacks.h"
#include "agent/table.h"
#include "common/events.h"
#include "jfr/records.h"

enum method_kind { METHOD_JAVA, METHOD_C, METHOD_STUB, METHOD_KERNEL, METHOD_MARKER };

/* Types of frame that the walker does not have. */
enum {
    FRAME_UNKNOWN = 0,
    FRAME_KERNEL = 128,
    FRAME_UNKNOWN_INLINING,
    FRAME_LEFT_OUT,
    FRAME_PINNED,
    FRAME_IN_THAW
};

/* A key is compared as bytes, so it has no padding. */
struct library {
    entry_id path;  /* a text */
    uint32_t stamp; /* of its frames: builds can take turns at one path */
};

struct method {
    uint64_t offset; /* in the library; or a kernel pc, or the type of a marker's frame */
    uint64_t kind;   /* enum method_kind */
    entry_id owner;  /* the text of the class, or the library */
    entry_id name, signature, source_file;
};

union frame_facts {
    struct {
        entry_id method;
        int32_t line;
    };
    uint64_t value;
};

/* A stack has up to this many frames more than its walk. */
enum { MAX_ADDED_FRAMES = MAX_KERNEL_FRAMES + 1 };

enum {
    END_BETWEEN_TICKS = 128, /* the thread ended before it could give its stack */
    END_BRIEF_WAIT,          /* the thread went on before its context switch could be looked at */
};

struct recorded_stack {
    uint32_t end;      /* surefoot_end, or the above */
    entry_id frames[]; /* innermost first */
};

static inline size_t size_of_stack(size_t depth)
{
    return sizeof(struct recorded_stack) + depth * sizeof(entry_id);
}

struct thread_tag {
    int64_t java_id; /* 0 for no Java thread; -1 for a virtual one that could not be read */
    entry_id labels; /* a text of the generation, or 0 */
    int32_t tid;     /* of a virtual thread: 0, or where that matters its carrier's */
    bool is_virtual;
    char name[239]; /* the key ends with its NUL */
};

struct recorded_sample {
    struct recorded_sample *next;
    uint64_t time_ns;
    uint64_t amount; /* as in struct jfr_sample */
    union {
        uint64_t wait_ns;          /* of a lock */
        struct specimen *specimen; /* of a live object */
    };
    entry_id thread, stack;
    entry_id class;       /* a text, or 0 */
    uint8_t event, state; /* enum jfr_event, enum jfr_thread_state */
};

struct generation {
    struct arena arena;
    struct table texts, libraries, methods, frames, stacks, threads;
    struct recorded_sample *_Atomic samples; /* those not yet exported, newest first */
    atomic_uint users;
    uint32_t lifetime; /* a new number each time that it is emptied; never 0 */
};

/* Why samples have no stack. */
enum loss {
    LOST_MEMORY_LIMIT,
    LOST_NO_WORKSPACE,
    LOST_BETWEEN_TICKS,
    LOST_IN_SCOPES,
    LOST_AT_THREAD_END,
    LOSS_COUNT
};

struct recording {
    struct generation generations[2];
    atomic_uint current;
    atomic_bool is_crowded; /* the current generation is half full */
    int alarm;              /* the owner's eventfd, which is then written to; or -1 */
    _Atomic uint64_t walks, walk_ns;
    _Atomic uint64_t samples; /* with a stack, since the start */
    _Atomic uint64_t samples_over_memory_limit;
    _Atomic uint64_t lost[LOSS_COUNT][JFR_EVENT_COUNT]; /* amounts */
};

/* False with errno set. Call recording_destroy() in either case, when nobody uses it any more. */
bool recording_create(struct recording *recording, size_t memory_limit);
void recording_destroy(struct recording *recording);

/* The current generation, which is not emptied before recording_leave(). Both are signal-safe. */
struct generation *recording_enter(struct recording *recording);
void recording_leave(struct recording *recording, struct generation *generation);

/* Adds a copy of `sample`, or counts it as lost and gives false if it has no stack or thread or
 * does not fit. Signal-safe. */
bool recording_add(struct recording *recording, struct generation *generation,
                   const struct recorded_sample *sample);

/* Makes the other generation current, and returns the old one once nobody uses it. The caller must
 * empty that before the next call. */
struct generation *recording_turn(struct recording *recording);
void generation_empty(struct generation *generation);

/* Both give 0 if the arena is full. Signal-safe. */
entry_id generation_intern_thread(struct generation *generation, const struct thread_tag *tag);
entry_id generation_intern_text(struct generation *generation, const char *text);

/* Adds `amount` of an event to a thread, with no frames and the given end. Signal-safe. */
void recording_add_stackless(struct recording *recording, const struct thread_tag *tag,
                             uint32_t end, enum jfr_event event, uint64_t amount);

#endif
