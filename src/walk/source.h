/* What one walk gets its knowledge from, and how it names methods. */
#ifndef SF_WALK_SOURCE_H
#define SF_WALK_SOURCE_H

#include "safe/cache.h"
#include "safe/reader.h"

typedef struct {
    sf_reader reader;
    sf_cache *cache;          /* NULL to work everything out afresh */
    bool wants_ids;           /* frames hold jmethodIDs, not Method pointers and stamps */
    bool sees_redefinition;   /* `redefinitions` is the JVM's true count */
    bool holds_off_collector; /* no pause is under way, or can begin */
    uint32_t redefinitions;
    uint32_t method_epoch; /* what was learnt of a method holds for as long as this stays */
    /* Of prefetch.h: the stack that is to be scanned, and how far its two scans have got. */
    sf_range to_scan;
    uintptr_t scanned, chained;
} sf_source;

/* Counts the classes that the JVM has prepared. An address can pass to a method of another class
 * only when that class is loaded, and no method runs before its class is prepared. The only
 * other way is redefinition. */
extern __attribute__((visibility("hidden"))) _Atomic uint32_t sf_class_epoch;

/* A key is an address, and above it what is kept about that address. */
typedef enum {
    SF_KEY_INTERRUPTED,
    SF_KEY_RETURN,
    SF_KEY_FULL_FRAME,
    SF_KEY_METHOD,
    SF_KEY_STRETCH, /* a site of C code that holds for many pcs; see library_site.c */
} sf_key_kind;

static inline uint64_t sf_key(const sf_source *source, sf_key_kind kind, uintptr_t address)
{
    return address | (uint64_t)(2 * kind + source->wants_ids + 1) << SF_ADDRESS_BITS;
}

static inline uint64_t sf_stretch_key(const sf_source *source, uintptr_t address)
{
    enum { GRAIN = 256 };
    return sf_key(source, SF_KEY_STRETCH, address - address % GRAIN);
}

#endif
