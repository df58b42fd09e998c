/* The JVM's generated code. It lies in a few heaps whose committed part only grows, so reading that
 * part cannot fault. What is read there can still be half written or long freed. */
#ifndef SF_HOTSPOT_CODE_CACHE_H
#define SF_HOTSPOT_CODE_CACHE_H

#include "hotspot/layout.h"

enum { SF_MAX_CODE_HEAPS = 8 };

typedef struct {
    sf_range reserved;
    uintptr_t segment_map;
    uintptr_t high, map_high; /* the addresses of the fields that say how far each is committed */
} sf_code_heap;

typedef struct {
    sf_range all; /* the heaps are parts of one reservation */
    sf_range interpreter;
    uintptr_t call_stub_return; /* where Java code that C called returns to */
    unsigned segment_shift;
    unsigned heap_count;
    sf_code_heap heaps[SF_MAX_CODE_HEAPS];
} sf_code_cache;

extern __attribute__((visibility("hidden"))) sf_code_cache sf_code_cache_of_vm;

/* Call it once the JVM runs Java. Returns false if the heaps make no sense. */
bool sf_code_cache_locate(void);

static inline bool sf_is_generated(uintptr_t pc)
{
    return sf_range_has(sf_code_cache_of_vm.all, pc);
}

static inline bool sf_is_interpreter(uintptr_t pc)
{
    return sf_range_has(sf_code_cache_of_vm.interpreter, pc);
}

typedef struct {
    uintptr_t address; /* of its header */
    sf_range code;
    uint32_t frame_size; /* in bytes; 0 for code whose frames have no one size */
    uint32_t compile_id; /* of an nmethod */
    bool is_nmethod;
} sf_blob;

/* Finds the blob with `pc` in its code, and makes its heap the reader's window. Any field of its
 * header can then be read by a plain load. */
bool sf_blob_find(sf_reader *reader, uintptr_t pc, sf_blob *blob);

/* A hint that sf_blob_find may follow. */
void sf_blob_prefetch(uintptr_t pc);

/* Reads a field that some JDKs hold as an address, and others as an offset from `base`. */
uintptr_t sf_blob_pointer(uintptr_t blob, sf_field field, uintptr_t base);

/* A blob that was found for a pc can be asked at any later time whether it is still the same. A new
 * block at its address keeps any of the old bytes that it has not written, the stamp among them. So
 * the block must also be in use and reach the pc, and the blob must be of the same class. */
static inline bool sf_blob_holds(uintptr_t blob, uintptr_t pc)
{
    uintptr_t block = blob - sf_vm.heap_block.size;
    uintptr_t segments = (uint32_t)sf_int_at(block + sf_vm.heap_block.length);
    return (*(const volatile uint8_t *)(block + sf_vm.heap_block.used) == 1) &
           ((pc - block) >> sf_code_cache_of_vm.segment_shift < segments);
}

static inline bool sf_blob_is_nmethod(uintptr_t blob)
{
    return sf_field_at(blob, sf_vm.blob.header_size) == sf_vm.nmethod.size;
}

static inline uint32_t sf_nmethod_stamp(uintptr_t blob)
{
    return (uint32_t)sf_int_at(blob + sf_vm.nmethod.compile_id);
}

static inline bool sf_nmethod_is_same(uintptr_t blob, uintptr_t pc, uint32_t stamp)
{
    return (sf_nmethod_stamp(blob) == stamp) & sf_blob_holds(blob, pc) & sf_blob_is_nmethod(blob);
}

static inline uint32_t sf_stub_stamp(uintptr_t blob)
{
    return (uint32_t)sf_mix(sf_word_at(blob + sf_vm.blob.name),
                            (uint32_t)sf_int_at(blob + sf_vm.blob.size));
}

typedef enum {
    SF_STUB_OTHER,
    SF_STUB_ADAPTERS,
    SF_STUB_DEOPTIMIZATION,
    SF_STUB_CONTINUATION,
    SF_STUB_UPCALL,   /* C calls Java through the foreign function API */
    SF_STUB_DOWNCALL, /* and the reverse */
} sf_stub_kind;

sf_stub_kind sf_stub_kind_of(sf_reader *reader, const sf_blob *blob);

/* The first blob of a kind that the JVM makes as it starts. */
bool sf_stub_find(sf_reader *reader, sf_stub_kind kind, sf_blob *blob);

/* A C string: the name of the one routine with `pc`, where the blob holds many, or else the blob's.
 */
uintptr_t sf_stub_name(sf_reader *reader, const sf_blob *blob, uintptr_t pc);

/* How far above sp an upcall stub keeps the anchor of the Java frames below it. */
uint32_t sf_upcall_anchor_offset(sf_reader *reader, const sf_blob *blob);

#endif
