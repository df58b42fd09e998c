/* Compiled Java methods and their debug information.
 *
 * An nmethod has a sorted array of debug records. Each marks the end of a stretch of code, and
 * names a scope: a method, a bci, and the scope that this method was inlined into. */
#ifndef SF_HOTSPOT_NMETHOD_H
#define SF_HOTSPOT_NMETHOD_H

#include "hotspot/code_cache.h"

typedef struct {
    sf_blob blob;
    uintptr_t method;
    uintptr_t frame_complete; /* where the prologue ends, or 0 */
    /* The code ends with these: stubs that pass calls on to the interpreter, then the handlers.
     * JDK 20 has more such stubs after them. */
    uintptr_t call_stubs, exception_handler;
    sf_range deopt_handlers;
    uintptr_t records, scopes, metadata;
    uint32_t record_count;    /* 0 in the wrapper of a native method */
    int32_t original_pc_slot; /* bytes from sp to where a deoptimized frame keeps its true pc */
    int8_t level;
    bool may_be_unfinished; /* if only a wrong pc leads here; nothing of it may be remembered */
    bool is_pinned;         /* it is whole, and cannot be freed: plain loads may read its data */
} sf_nmethod;

/* From JDK 23 on, debug information lies in the C heap. Only the collector frees that, so a caller
 * that holds off the collector may set `is_pinned` if this was true before sf_nmethod_open. */
bool sf_nmethod_can_be_pinned(const sf_blob *blob);

/* Returns false after the nmethod's death and, on JDK 11 and later, while it is being built. */
bool sf_nmethod_open(const sf_blob *blob, sf_nmethod *nmethod);

/* Whether it has records only at safepoints, which say nothing of the code between them. */
bool sf_nmethod_is_coarse(sf_reader *reader, const sf_nmethod *nmethod);

typedef struct {
    uintptr_t pc;   /* 0 if there is no such record */
    uint32_t scope; /* 0 for none */
} sf_record;

/* A hint that the next function will follow. */
void sf_nmethod_prefetch_records(const sf_nmethod *nmethod, uintptr_t pc);

/* The first record whose pc is `pc` or higher. */
sf_record sf_nmethod_record_from(sf_reader *reader, const sf_nmethod *nmethod, uintptr_t pc);

typedef struct {
    uintptr_t method;
    int32_t bci;     /* negative on entry to the method */
    uint32_t caller; /* 0 for the outermost; always less than this scope's own number */
} sf_scope;

bool sf_nmethod_scope(sf_reader *reader, const sf_nmethod *nmethod, uint32_t number,
                      sf_scope *scope);

#endif
