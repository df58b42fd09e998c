/* Where this JVM keeps what a walk reads. It is filled in before the first walk and never changes.
 * Numbers are byte offsets unless their name says otherwise, and SF_ABSENT where the JVM has no
 * such field. Members of type uintptr_t are the addresses of static fields, or 0. */
#ifndef SF_HOTSPOT_LAYOUT_H
#define SF_HOTSPOT_LAYOUT_H

#include "hotspot/vmstructs.h"
#include "safe/reader.h"

enum { SF_ABSENT = -1, SF_OLDEST_JDK = 8, SF_NEWEST_JDK = 25 };

/* A field whose type differs between JDKs. */
typedef struct {
    int16_t offset;
    uint16_t width;
} sf_field;

typedef struct {
    uintptr_t globals;
    int16_t heap, offset_mask, bad_colours, table_size;
} sf_zgc_layout;

typedef struct {
    /* What every walk needs comes first, to share cache lines. */
    struct {
        int16_t state, anchor, stack_base, stack_size, deoptimization, object;
        int16_t os_thread, terminated, next, size, mounted;
        bool object_is_handle;
    } thread;
    struct {
        int16_t sp, pc, fp, in_call_wrapper;
    } anchor;
    struct {
        int16_t size, used, length;
    } heap_block;
    struct {
        int16_t size, name, frame_size, oop_maps, upcall_frame_data;
        sf_field header_size, code, frame_complete;
    } blob;
    struct {
        int16_t size, method, compile_id, original_pc, call_stubs, exception_handler;
        int16_t records, records_end, immutable_data, mutable_data, relocation_size, data;
        int16_t immutable_size, mutable_size;
        sf_field level, state, deopt_handler, second_deopt_handler, scopes, metadata;
    } nmethod;
    struct {
        int16_t size, pc, scope;
    } record;
    struct {
        int16_t size, constant_part;
        sf_field access_flags;
    } method;
    struct {
        int16_t size, pool, code_size, name, signature, number, last_exported;
        sf_field flags;
    } const_method;
    struct {
        int16_t size, holder, source_file;
    } pool;
    struct {
        int16_t name, method_ids, source_file;
        int16_t super, methods, fields, pool, mirror, layout, loader, in_loader, next, state;
        int32_t linked;   /* the state from which its methods may run */
        uintptr_t object; /* holds the class java.lang.Object */
    } klass;
    struct {
        int16_t length, body;
    } symbol;

    /* No table exports these. */
    struct {
        int16_t bcp_slot;
        int16_t original_number; /* in a ConstMethod: its number before any redefinition */
        int16_t stub_begin;      /* in a StubCodeDesc, after its link, its group and its name */
        int16_t frame_fp;        /* in the class `frame`; its unextended sp comes next */
        uint8_t jdk; /* for the functions of frames.h, which most CPUs reduce to constants */
        uint8_t caller_sp_register;
        uint8_t number_bias;   /* added to each byte of a compressed number */
        bool marks_unfinished; /* an nmethod's state is negative while it is being built */
        bool suspends_in_java; /* a pause may go ahead while a suspended thread has that state */
        bool has_coarse_code;  /* some code may have debug records only at its safepoints */
    } assumed;
    uintptr_t code_lock_owner; /* see code_lock.h */

    struct {
        uintptr_t redefinition_count, has_redefined, stub_list, code_lock, tells_of_mounts;
        uintptr_t abort_hook, failing_thread, error, error_message, error_detail;
    } unexported;

    struct {
        uintptr_t only_heap, heaps;
        int16_t array_length, array_data;
        int16_t memory, segment_map, segment_shift, low, high, high_boundary;
    } code_cache;
    struct {
        uintptr_t code, call_stub_return;
        int16_t buffer, buffer_size;
    } interpreter;
    struct {
        uintptr_t linked, snapshot;
        int16_t length, array;
    } thread_list;
    struct {
        int16_t size, caller, count, element_size, method, bci;
    } deoptimization;
    struct {
        uintptr_t base, shift;
    } narrow_oop, narrow_class;
    struct {
        uintptr_t instance;
        int16_t is_paused, collections;
    } heap;
    struct {
        sf_zgc_layout single, generational;
        int16_t heap_size, page_allocator, page_table, only_map, map;
        int16_t table_page, table_shift, table_length;
    } z;
    struct {
        uintptr_t table, count;
        int16_t size, name, address, origin;
    } flag;
    struct {
        uintptr_t list, count;
        int16_t name, owner;
    } lock;
    struct {
        int32_t is_new, in_native, in_vm, in_java, not_terminated, exiting;
    } state;
    int16_t os_thread_id, os_thread_interrupted, oop_map_count, loader_object;
} sf_layout;

extern __attribute__((visibility("hidden"))) sf_layout sf_vm;

/* Fills sf_vm. Returns the name of something needed that the tables lack, or NULL. */
const char *sf_layout_load(const sf_vmstructs *tables);

/* Fills sf_vm.assumed, by the JDK's feature version. */
void sf_layout_assume(int jdk);

/* Whether the JVM has what members.h reads, and what the walker reads of continuations. */
bool sf_has_member_layout(void);

static inline int64_t sf_read_field(sf_reader *reader, uintptr_t object, sf_field field)
{
    return sf_sign_extend(sf_read(reader, object + field.offset, field.width), field.width);
}

static inline int32_t sf_read_int(sf_reader *reader, uintptr_t address)
{
    return (int32_t)sf_read(reader, address, sizeof(int32_t));
}

static inline uint16_t sf_read_u2(sf_reader *reader, uintptr_t address)
{
    return (uint16_t)sf_read(reader, address, sizeof(uint16_t));
}

static inline bool sf_symbol_is(sf_reader *reader, uintptr_t symbol, const char *text)
{
    return sf_read_u2(reader, symbol + sf_vm.symbol.length) == strlen(text) &&
           sf_read_starts_with(reader, symbol + sf_vm.symbol.body, text);
}

static inline bool sf_class_is_named(sf_reader *reader, uintptr_t class, const char *name)
{
    return sf_symbol_is(reader, sf_read_word(reader, class + sf_vm.klass.name), name);
}

/* For memory that is always there: static fields, and what lives as long as the JVM. */
static inline uintptr_t sf_word_at(uintptr_t address)
{
    return *(const volatile uintptr_t *)address;
}

static inline int64_t sf_field_at(uintptr_t object, sf_field field)
{
    uint64_t word;
    memcpy(&word, (const void *)(object + field.offset), sizeof word);
    return sf_sign_extend(word, field.width);
}

static inline int32_t sf_int_at(uintptr_t address)
{
    return *(const volatile int32_t *)address;
}

#endif
