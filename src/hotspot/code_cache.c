#include "hotspot/code_cache.h"

#include <stdatomic.h>

sf_code_cache sf_code_cache_of_vm;

static void add_heap(sf_code_cache *cache, uintptr_t heap)
{
    uintptr_t memory = heap + sf_vm.code_cache.memory;
    uintptr_t map = heap + sf_vm.code_cache.segment_map;
    uintptr_t low = sf_word_at(memory + sf_vm.code_cache.low);
    uintptr_t end = sf_word_at(memory + sf_vm.code_cache.high_boundary);
    cache->heaps[cache->heap_count++] =
        (sf_code_heap){.reserved = {low, end - low},
                       .high = memory + sf_vm.code_cache.high,
                       .segment_map = sf_word_at(map + sf_vm.code_cache.low),
                       .map_high = map + sf_vm.code_cache.high};
    /* One flag sets it for every heap. */
    cache->segment_shift = (unsigned)sf_int_at(heap + sf_vm.code_cache.segment_shift);
    uintptr_t all_end = cache->all.begin + cache->all.size;
    if (cache->heap_count == 1 || low < cache->all.begin)
        cache->all.begin = low;
    cache->all.size = (end > all_end ? end : all_end) - cache->all.begin;
}

bool sf_code_cache_locate(void)
{
    sf_code_cache *cache = &sf_code_cache_of_vm;
    if (sf_vm.code_cache.only_heap) {
        add_heap(cache, sf_word_at(sf_vm.code_cache.only_heap));
    } else {
        uintptr_t heaps = sf_word_at(sf_vm.code_cache.heaps);
        int32_t count = sf_int_at(heaps + sf_vm.code_cache.array_length);
        const uintptr_t *array = (const uintptr_t *)sf_word_at(heaps + sf_vm.code_cache.array_data);
        if (count > SF_MAX_CODE_HEAPS)
            return false;
        for (int32_t i = 0; i < count; i++)
            add_heap(cache, array[i]);
    }
    uintptr_t queue = sf_word_at(sf_vm.interpreter.code);
    cache->interpreter = (sf_range){sf_word_at(queue + sf_vm.interpreter.buffer),
                                    (uintptr_t)sf_int_at(queue + sf_vm.interpreter.buffer_size)};
    cache->call_stub_return = sf_word_at(sf_vm.interpreter.call_stub_return);
    return sf_is_generated(cache->interpreter.begin) && sf_is_generated(cache->call_stub_return);
}

static size_t segment_of(const sf_code_heap *heap, uintptr_t pc)
{
    return (pc - heap->reserved.begin) >> sf_code_cache_of_vm.segment_shift;
}

/* A heap is cut into segments. The map has a byte for each: how many segments to go back towards
 * the start of its block. Every step goes down, so the loop ends even while the map changes. */
static uintptr_t find_block(const sf_code_heap *heap, uintptr_t pc)
{
    enum { FREE = 0xff };
    const volatile uint8_t *map = (const uint8_t *)heap->segment_map;
    size_t segment = segment_of(heap, pc);
    if (heap->segment_map + segment >= sf_word_at(heap->map_high))
        return 0;
    for (uint8_t back; (back = map[segment]) != 0; segment -= back)
        if (back == FREE || back > segment)
            return 0;
    return heap->reserved.begin + (segment << sf_code_cache_of_vm.segment_shift);
}

uintptr_t sf_blob_pointer(uintptr_t blob, sf_field field, uintptr_t base)
{
    uint64_t value = sf_low_bytes((uint64_t)sf_field_at(blob, field), field.width);
    return field.width == SF_WORD ? value : base + value;
}

static bool read_blob(sf_reader *reader, uintptr_t address, uintptr_t pc, sf_blob *blob)
{
    enum { MAX_FRAME_WORDS = 1 << 24 };
    if (!sf_range_has_all(reader->window, address, (size_t)sf_vm.nmethod.size + SF_WORD) ||
        !sf_blob_holds(address, pc))
        return false;
    /* First, so that nothing of an earlier blob in this place is read under a later one's id. */
    uint32_t compile_id = sf_nmethod_stamp(address);
    atomic_thread_fence(memory_order_acquire);
    sf_range whole = {address, (uint32_t)sf_int_at(address + sf_vm.blob.size)};
    uintptr_t code = sf_blob_pointer(address, sf_vm.blob.code, address);
    int32_t frame_words = sf_int_at(address + sf_vm.blob.frame_size);
    *blob = (sf_blob){.address = address,
                      .code = {code, whole.begin + whole.size - code},
                      .frame_size = frame_words > 0 ? (uint32_t)frame_words * SF_WORD : 0,
                      .compile_id = compile_id,
                      .is_nmethod = sf_blob_is_nmethod(address)};
    return sf_range_has_all(reader->window, whole.begin, whole.size) && sf_range_has(whole, code) &&
           frame_words < MAX_FRAME_WORDS;
}

static const sf_code_heap *heap_with(uintptr_t pc)
{
    for (unsigned i = 0; i < sf_code_cache_of_vm.heap_count; i++)
        if (sf_range_has(sf_code_cache_of_vm.heaps[i].reserved, pc))
            return &sf_code_cache_of_vm.heaps[i];
    return NULL;
}

void sf_blob_prefetch(uintptr_t pc)
{
    const sf_code_heap *heap = heap_with(pc);
    if (!heap)
        return;
    sf_prefetch(heap->high);
    sf_prefetch(heap->map_high);
    sf_prefetch(heap->segment_map + segment_of(heap, pc));
}

SF_HOT SF_OWN_FRAME bool sf_blob_find(sf_reader *reader, uintptr_t pc, sf_blob *blob)
{
    const sf_code_heap *heap = heap_with(pc);
    if (!heap)
        return false;
    reader->window =
        (sf_range){heap->reserved.begin, sf_word_at(heap->high) - heap->reserved.begin};
    uintptr_t block = find_block(heap, pc);
    sf_prefetch_range(block, (size_t)sf_vm.nmethod.size + (size_t)sf_vm.heap_block.size);
    return block && read_blob(reader, block + sf_vm.heap_block.size, pc, blob) &&
           sf_range_has(blob->code, pc);
}

static uintptr_t blob_name(const sf_blob *blob)
{
    return sf_word_at(blob->address + sf_vm.blob.name);
}

uintptr_t sf_stub_name(sf_reader *reader, const sf_blob *blob, uintptr_t pc)
{
    enum { MAX_ROUTINES = 4096, NAME = 2 * SF_WORD };
    uintptr_t routine = sf_vm.unexported.stub_list ? sf_word_at(sf_vm.unexported.stub_list) : 0;
    for (int i = 0; routine && i < MAX_ROUTINES; i++, routine = sf_read_word(reader, routine)) {
        uintptr_t begin = routine + sf_vm.assumed.stub_begin;
        if (sf_read_word(reader, begin) <= pc && pc < sf_read_word(reader, begin + SF_WORD))
            return sf_read_word(reader, routine + NAME);
    }
    return blob_name(blob);
}

sf_stub_kind sf_stub_kind_of(sf_reader *reader, const sf_blob *blob)
{
    static const struct {
        char name_prefix[28];
        sf_stub_kind kind;
    } kinds[] = {
        {"I2C/C2I", SF_STUB_ADAPTERS},
        {"DeoptimizationBlob", SF_STUB_DEOPTIMIZATION},
        {"UncommonTrapBlob", SF_STUB_DEOPTIMIZATION},
        {"StubRoutines (continuation", SF_STUB_CONTINUATION},
        {"upcall_stub", SF_STUB_UPCALL},
        {"nep_invoker_blob", SF_STUB_DOWNCALL},
    };
    uintptr_t name = blob_name(blob);
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (sf_read_starts_with(reader, name, kinds[i].name_prefix))
            return kinds[i].kind;
    return SF_STUB_OTHER;
}

/* Stubs are made first, and each block begins with its length. */
bool sf_stub_find(sf_reader *reader, sf_stub_kind kind, sf_blob *blob)
{
    enum { MAX_BLOCKS = 4096 };
    for (unsigned i = 0; i < sf_code_cache_of_vm.heap_count; i++) {
        const sf_code_heap *heap = &sf_code_cache_of_vm.heaps[i];
        uintptr_t block = heap->reserved.begin;
        for (int j = 0; j < MAX_BLOCKS && find_block(heap, block) == block; j++) {
            uintptr_t size = (uintptr_t)(uint32_t)sf_int_at(block + sf_vm.heap_block.length)
                             << sf_code_cache_of_vm.segment_shift;
            if (sf_blob_find(reader, block + size / 2, blob) &&
                sf_stub_kind_of(reader, blob) == kind)
                return true;
            block += size;
        }
    }
    return false;
}

uint32_t sf_upcall_anchor_offset(sf_reader *reader, const sf_blob *blob)
{
    /* Where it is not exported, the field is the last word of the header. */
    int64_t field = sf_vm.blob.upcall_frame_data;
    if (field == SF_ABSENT)
        field = sf_field_at(blob->address, sf_vm.blob.header_size) - SF_WORD;
    return (uint32_t)sf_read_int(reader, blob->address + (uintptr_t)field);
}
