/* Continuations, which are what virtual threads run in.
 *
 * One that runs has an entry on its carrier's stack, in the frame of Continuation.enterSpecial.
 * When it yields, its frames are frozen into a list of chunks in the heap. When it goes on, only
 * the top few are thawed, and the oldest of them returns to a barrier that thaws the next. */
#ifndef SF_HOTSPOT_CONTINUATION_H
#define SF_HOTSPOT_CONTINUATION_H

#include "frames.h"
#include "hotspot/thread.h"

/* All 0 in a JVM whose continuations cannot be read. */
typedef struct {
    uint32_t newest_entry;  /* its offset in a JavaThread */
    uint32_t preemption;    /* likewise, or 0: not null while its frames are frozen and in use */
    uintptr_t enter, yield; /* the Method* of enterSpecial and of doYield */
} sf_continuation_layout;

extern __attribute__((visibility("hidden"))) sf_continuation_layout sf_continuations;

/* Not signal-safe. */
void sf_continuations_locate(void);

/* The thread's first entry at or above `sp`, or 0. */
uintptr_t sf_entry_from(sf_reader *reader, const sf_thread *thread, uintptr_t sp);

/* The JVM has frozen its innermost continuation, whose code has yet to leave. */
bool sf_is_preempted(sf_reader *reader, const sf_thread *thread);

enum { SF_ENTRY_IS_VIRTUAL = SF_ENTRY_PARENT + 3 * SF_WORD };

bool sf_is_virtual_thread(sf_reader *reader, uintptr_t object);

/* Objects, or 0. */
uintptr_t sf_continuation_at(sf_reader *reader, const sf_thread *thread, uintptr_t entry);
uintptr_t sf_mounted_thread(sf_reader *reader, uintptr_t carrier);
uintptr_t sf_unmounted_continuation(sf_reader *reader, uintptr_t virtual_thread);

/* The first gives the chunk with the innermost frames. */
uintptr_t sf_first_chunk(sf_reader *reader, uintptr_t continuation);
uintptr_t sf_next_chunk(sf_reader *reader, uintptr_t chunk);

typedef struct {
    uintptr_t sp;     /* of its innermost frame */
    uintptr_t bottom; /* the sp that its outermost frame's caller would have; `sp` if it is empty */
    uintptr_t end;    /* above that frame's arguments */
} sf_chunk;

/* False if the object is no chunk. */
bool sf_chunk_open(sf_reader *reader, uintptr_t object, sf_chunk *chunk);

/* JVMTI_THREAD_STATE_* of one that has begun to run and is not mounted; else 0. */
int32_t sf_unmounted_state(sf_reader *reader, uintptr_t virtual_thread);

#endif
