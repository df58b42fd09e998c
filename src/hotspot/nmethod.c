#include "hotspot/nmethod.h"

#include "frames.h"
#include "hotspot/code_lock.h"
#include "hotspot/numbers.h"

#include <stdatomic.h>

static uintptr_t find_metadata(uintptr_t blob)
{
    if (sf_vm.nmethod.mutable_data != SF_ABSENT)
        return sf_word_at(blob + sf_vm.nmethod.mutable_data) +
               (uint32_t)sf_int_at(blob + sf_vm.nmethod.relocation_size);
    /* The offset counts from the data section in JDKs that keep the records elsewhere. */
    uintptr_t base = blob;
    if (sf_vm.nmethod.immutable_data != SF_ABSENT)
        base += (uint32_t)sf_int_at(blob + sf_vm.nmethod.data);
    return sf_blob_pointer(blob, sf_vm.nmethod.metadata, base);
}

static void find_debug_information(uintptr_t blob, sf_nmethod *nmethod)
{
    uintptr_t base = sf_vm.nmethod.immutable_data == SF_ABSENT
                         ? blob
                         : sf_word_at(blob + sf_vm.nmethod.immutable_data);
    uint32_t begin = (uint32_t)sf_int_at(blob + sf_vm.nmethod.records);
    uint32_t end = (uint32_t)sf_int_at(blob + sf_vm.nmethod.records_end);
    nmethod->records = base + begin;
    nmethod->record_count = end > begin ? (end - begin) / (uint32_t)sf_vm.record.size : 0;
    nmethod->scopes = sf_blob_pointer(blob, sf_vm.nmethod.scopes, base);
    nmethod->metadata = find_metadata(blob);
}

/* Code with calls of method handles has a second one, just after the first. */
static sf_range find_deopt_handlers(const sf_blob *blob)
{
    uintptr_t at = blob->address;
    uintptr_t first = sf_blob_pointer(at, sf_vm.nmethod.deopt_handler, at);
    uintptr_t second = sf_blob_pointer(at, sf_vm.nmethod.second_deopt_handler, at);
    uintptr_t last = second > first && sf_range_has(blob->code, second) ? second : first;
    return (sf_range){first, last - first + SF_DEOPT_HANDLER_BYTES};
}

bool sf_nmethod_open(const sf_blob *blob, sf_nmethod *nmethod)
{
    uintptr_t at = blob->address;
    if (sf_field_at(at, sf_vm.nmethod.state) < 0)
        return false;
    nmethod->may_be_unfinished = !sf_vm.assumed.marks_unfinished && sf_code_lock_is_seen_held();
    atomic_thread_fence(memory_order_acquire);
    int64_t frame_complete = sf_field_at(at, sf_vm.blob.frame_complete);
    nmethod->blob = *blob;
    nmethod->is_pinned = false;
    nmethod->method = sf_word_at(at + sf_vm.nmethod.method);
    nmethod->level = (int8_t)sf_field_at(at, sf_vm.nmethod.level);
    nmethod->frame_complete = frame_complete > 0 ? blob->code.begin + (uintptr_t)frame_complete : 0;
    nmethod->call_stubs = at + (uint32_t)sf_int_at(at + sf_vm.nmethod.call_stubs);
    nmethod->exception_handler = at + (uint32_t)sf_int_at(at + sf_vm.nmethod.exception_handler);
    nmethod->deopt_handlers = find_deopt_handlers(blob);
    nmethod->original_pc_slot = sf_int_at(at + sf_vm.nmethod.original_pc);
    find_debug_information(at, nmethod);
    return nmethod->method != 0;
}

bool sf_nmethod_can_be_pinned(const sf_blob *blob)
{
    if (!sf_code_lock_is_seen_free())
        return false;
    atomic_thread_fence(memory_order_acquire);
    return sf_nmethod_is_same(blob->address, blob->code.begin, blob->compile_id);
}

/* Makes a block of the C heap the reader's window, if the nmethod is pinned and has fields that say
 * where that is. Returns the window before. */
static sf_range look_at(sf_reader *reader, const sf_nmethod *nmethod, int16_t address, int16_t size)
{
    sf_range before = reader->window;
    uintptr_t blob = nmethod->blob.address;
    if (nmethod->is_pinned && address != SF_ABSENT && size != SF_ABSENT)
        reader->window = (sf_range){sf_word_at(blob + address), (uint32_t)sf_int_at(blob + size)};
    return before;
}

static sf_range look_at_records(sf_reader *reader, const sf_nmethod *nmethod)
{
    return look_at(reader, nmethod, sf_vm.nmethod.immutable_data, sf_vm.nmethod.immutable_size);
}

/* Each safepoint has one record and one map of its references. */
bool sf_nmethod_is_coarse(sf_reader *reader, const sf_nmethod *nmethod)
{
    enum { END_MARKS = 2 };
    if (!sf_vm.assumed.has_coarse_code || nmethod->record_count == 0)
        return false;
    uintptr_t maps = sf_word_at(nmethod->blob.address + sf_vm.blob.oop_maps);
    uint32_t safepoints = maps ? (uint32_t)sf_read_int(reader, maps + sf_vm.oop_map_count) : 0;
    return nmethod->record_count <= safepoints + END_MARKS;
}

/* A binary search of cold memory waits once for each probe. Its first three probes are fetched at
 * once, with the records around the place that an even spread would give the pc. */
void sf_nmethod_prefetch_records(const sf_nmethod *nmethod, uintptr_t pc)
{
    enum { PROBES = 8, AROUND = 8 * SF_CACHE_LINE };
    uintptr_t size = (uintptr_t)nmethod->record_count * (uintptr_t)sf_vm.record.size;
    uintptr_t code_size = nmethod->call_stubs - nmethod->blob.code.begin + 1;
    uintptr_t likely = size * (pc - nmethod->blob.code.begin) / (code_size | 1);
    for (uintptr_t i = 1; i < PROBES; i++)
        sf_prefetch(nmethod->records + size * i / PROBES);
    sf_prefetch_range(nmethod->records + likely - AROUND / 2, AROUND);
    sf_prefetch_range(nmethod->metadata, 2 * SF_CACHE_LINE);
}

static sf_record search_records(sf_reader *reader, const sf_nmethod *nmethod, uintptr_t pc)
{
    sf_range code = nmethod->blob.code;
    const uintptr_t stride = (uintptr_t)sf_vm.record.size;
    const uintptr_t pcs = nmethod->records + sf_vm.record.pc;
    uint32_t low = 0;
    for (uint32_t high = nmethod->record_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (sf_read_int(reader, pcs + middle * stride) < (int32_t)(pc - code.begin))
            low = middle + 1;
        else
            high = middle;
    }
    if (low == nmethod->record_count)
        return (sf_record){0};
    uintptr_t record = nmethod->records + low * stride;
    sf_record found = {code.begin + (uint32_t)sf_read_int(reader, record + sf_vm.record.pc),
                       (uint32_t)sf_read_int(reader, record + sf_vm.record.scope)};
    return found.scope ? found : (sf_record){0}; /* the array ends with records of no scope */
}

SF_HOT SF_OWN_FRAME sf_record sf_nmethod_record_from(sf_reader *reader, const sf_nmethod *nmethod,
                                                     uintptr_t pc)
{
    sf_range window = look_at_records(reader, nmethod);
    sf_record record = search_records(reader, nmethod, pc);
    reader->window = window;
    return record;
}

static uintptr_t method_at(sf_reader *reader, const sf_nmethod *nmethod, uint32_t index)
{
    sf_range window =
        look_at(reader, nmethod, sf_vm.nmethod.mutable_data, sf_vm.nmethod.mutable_size);
    uintptr_t method = sf_read_word(reader, nmethod->metadata + (uintptr_t)index * SF_WORD);
    reader->window = window;
    return method;
}

bool sf_nmethod_scope(sf_reader *reader, const sf_nmethod *nmethod, uint32_t number,
                      sf_scope *scope)
{
    enum { THREE_NUMBERS = 15 };
    uintptr_t at = nmethod->scopes + number;
    sf_cursor cursor = {reader, at, at + THREE_NUMBERS, false};
    sf_range window = look_at_records(reader, nmethod);
    scope->caller = sf_take_number(&cursor);
    uint32_t method_index = sf_take_number(&cursor); /* counts from 1 */
    scope->bci = (int32_t)(sf_take_number(&cursor) - 1);
    reader->window = window;
    if (cursor.failed || method_index == 0 || scope->caller >= number)
        return false;
    scope->method = method_at(reader, nmethod, method_index - 1);
    return scope->method != 0;
}
