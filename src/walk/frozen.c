/* Steps through the frames that a continuation has in the heap.
 *
 * They lie as on a stack, but an interpreter frame's pointers are counts of words from its fp. A
 * collector may move a chunk at any moment, and leave anything in its place. So the frames count
 * only if the list of chunks, found afresh, is still where it was. */
#include "frames.h"
#include "hotspot/collector.h"
#include "hotspot/continuation.h"
#include "walk/methods.h"
#include "walk/walker.h"

enum { MAX_CHUNKS = 1 << 16, END_OF_CHUNK = -2 };

typedef struct {
    uintptr_t sp;
    uintptr_t own_sp; /* before an interpreted callee extended the frame */
} frozen_frame;

static uintptr_t word_at(sf_walker *w, uintptr_t address)
{
    return sf_read_word(&w->source.reader, address);
}

static uintptr_t relative_at(sf_walker *w, uintptr_t base, int slot)
{
    return base + word_at(w, base + (uintptr_t)slot) * SF_WORD;
}

static int step_interpreted(sf_walker *w, const sf_chunk *chunk, frozen_frame *at)
{
    uintptr_t fp = relative_at(w, at->sp + SF_SAVED_FP_SLOT, 0);
    sf_known_method method;
    if (fp <= at->sp || fp >= chunk->end ||
        !sf_method_find(&w->source, word_at(w, fp + sf_method_slot()), &method))
        return SUREFOOT_END_BAD_FRAME;
    uintptr_t bci = word_at(w, fp + sf_vm.assumed.bcp_slot) - method.code.begin;
    if (method.frame.type != SUREFOOT_FRAME_NATIVE_METHOD) {
        if (bci >= method.code.size)
            return SUREFOOT_END_BAD_FRAME;
        method.frame.bci = (uint16_t)bci;
    }
    bool is_last = relative_at(w, fp, SF_INTERPRETER_LOCALS) + SF_WORD >= chunk->bottom;
    *at = (frozen_frame){fp - SF_SAVED_FP_SLOT, relative_at(w, fp, SF_INTERPRETER_CALLER_SP)};
    int result = sf_report(w, method.frame);
    return result == SF_GO_ON && is_last ? END_OF_CHUNK : result;
}

/* The innermost frame of a thread that waits for a monitor can be a stub's. */
static int step_compiled(sf_walker *w, const sf_chunk *chunk, frozen_frame *at)
{
    sf_site site = {0};
    int result = sf_site_of_frozen(&w->source, w->pc, &site);
    if (result == SF_GO_ON && site.kind == SF_SITE_HANDLER) {
        w->pc = word_at(w, at->own_sp + (uintptr_t)site.rule.pc.offset);
        result = sf_site_of_frozen(&w->source, w->pc, &site);
    }
    bool is_stub = site.kind == SF_SITE_STUB && at->sp == chunk->sp && site.rule.sp.reg == SF_SP;
    if (result != SF_GO_ON || (site.kind != SF_SITE_COMPILED && !is_stub))
        return SUREFOOT_END_BAD_FRAME;
    uintptr_t sp = at->own_sp + (is_stub ? (uintptr_t)site.rule.sp.offset : site.frame_size);
    if (sp <= at->sp || sp > chunk->end)
        return SUREFOOT_END_BAD_FRAME;
    *at = (frozen_frame){sp, sp};
    result = is_stub ? SF_GO_ON : sf_report_compiled(w, &site);
    return result == SF_GO_ON && sp >= chunk->bottom + SF_SAVED_FP_SLOT - SF_LINKAGE_BYTES
               ? END_OF_CHUNK
               : result;
}

static int report_chunk(sf_walker *w, const sf_chunk *chunk)
{
    frozen_frame at = {chunk->sp, chunk->sp};
    int result = chunk->sp < chunk->bottom ? SF_GO_ON : END_OF_CHUNK;
    while (result == SF_GO_ON) { /* each step raises sp */
        w->pc = sf_plain_pc(word_at(w, at.sp + SF_RETURN_PC_SLOT));
        result = sf_is_interpreter(w->pc) ? step_interpreted(w, chunk, &at)
                                          : step_compiled(w, chunk, &at);
    }
    return result == END_OF_CHUNK ? SF_GO_ON : result;
}

static uintptr_t find_continuation(sf_walker *w, sf_frozen frozen)
{
    sf_reader *reader = &w->source.reader;
    return frozen.entry ? sf_continuation_at(reader, &w->thread, frozen.entry)
                        : sf_unmounted_continuation(reader, frozen.virtual_thread);
}

/* A hash of where the frames are, or 0 if they cannot be read. Reports them if `result` is
 * SF_GO_ON, until that changes. */
static uint64_t go_through_chunks(sf_walker *w, sf_frozen frozen, int *result)
{
    sf_reader *reader = &w->source.reader;
    sf_reader_forget(reader);
    uint64_t hash = find_continuation(w, frozen);
    uintptr_t object = sf_first_chunk(reader, hash);
    for (int i = 0; object; i++, object = sf_next_chunk(reader, object)) {
        sf_chunk chunk;
        if (i == MAX_CHUNKS || !sf_chunk_open(reader, object, &chunk))
            return 0;
        if (*result == SF_GO_ON)
            *result = report_chunk(w, &chunk);
        hash = sf_mix(hash, chunk.sp);
    }
    return hash;
}

static int try_frozen(sf_walker *w, sf_frozen frozen)
{
    uint64_t pauses = sf_collector_pauses();
    if (pauses % 2)
        return SUREFOOT_END_CONTINUATION;
    uint32_t faults = w->source.reader.faults;
    int result = SF_GO_ON;
    uint64_t places = go_through_chunks(w, frozen, &result);
    bool is_sound = places && (result == SF_GO_ON || result == SUREFOOT_END_DEPTH) &&
                    go_through_chunks(w, frozen, &(int){END_OF_CHUNK}) == places &&
                    sf_collector_pauses() == pauses && w->source.reader.faults == faults;
    w->source.reader.faults = faults;
    return is_sound ? result : SUREFOOT_END_CONTINUATION;
}

SF_RARE int sf_report_frozen(sf_walker *w, sf_frozen frozen)
{
    enum { TRIES = 3 };
    surefoot_frame *first = w->next;
    w->arrival = SF_FULL_FRAME;
    for (int i = 0; i < TRIES; i++) {
        int result = try_frozen(w, frozen);
        if (result != SUREFOOT_END_CONTINUATION)
            return result;
        w->next = first;
    }
    return SUREFOOT_END_CONTINUATION;
}
