#include "hotspot/collector.h"

#include "frames.h"
#include "hotspot/flags.h"

#include <stdatomic.h>

static enum { IN_PAUSES, SHENANDOAH, ZGC, GENERATIONAL_ZGC } collector;

/* ZGC keeps a table for each page that it empties, and finds it by a map with an entry for each
 * 2 MB. Generational ZGC has a map for each generation. */
enum { YOUNG, OLD, GRANULE_SHIFT = 21 };
static struct {
    uintptr_t maps[2];
    uintptr_t offset_mask;
    uintptr_t bad_colours; /* the address of the JVM's mask */
    int16_t table_size;
} z;

static uintptr_t z_global(const sf_zgc_layout *layout, int16_t field)
{
    return sf_word_at(sf_word_at(layout->globals) + (uintptr_t)field);
}

/* No table exports the generations. Each lies within the heap's object, and begins with a byte that
 * says which it is, pointers to the page allocator and the page table, and then its map. */
static void find_generations(uintptr_t heap)
{
    for (uintptr_t at = heap + SF_WORD; at + 4UL * SF_WORD <= heap + sf_vm.z.heap_size;
         at += SF_WORD)
        if (sf_word_at(at) == heap + sf_vm.z.page_allocator &&
            sf_word_at(at + SF_WORD) == heap + sf_vm.z.page_table)
            z.maps[(uint8_t)sf_word_at(at - SF_WORD) != 0] =
                sf_word_at(at + 2UL * SF_WORD + sf_vm.z.map);
}

static void locate_zgc(const sf_zgc_layout *layout)
{
    if (!layout->globals || layout->bad_colours == SF_ABSENT || layout->table_size <= 0)
        return;
    uintptr_t heap = sf_word_at(sf_vm.heap.instance) + layout->heap;
    z.offset_mask = sf_word_at(z_global(layout, layout->offset_mask));
    z.bad_colours = z_global(layout, layout->bad_colours);
    z.table_size = layout->table_size;
    if (collector == GENERATIONAL_ZGC)
        find_generations(heap);
    else if (sf_vm.z.only_map != SF_ABSENT)
        z.maps[YOUNG] = sf_word_at(heap + sf_vm.z.only_map + sf_vm.z.map);
}

void sf_collector_locate(int jdk)
{
    if (sf_flag_is_on("UseShenandoahGC", false))
        collector = SHENANDOAH;
    if (!sf_flag_is_on("UseZGC", false))
        return;
    collector = sf_flag_is_on("ZGenerational", jdk >= 24) ? GENERATIONAL_ZGC : ZGC;
    locate_zgc(collector == ZGC ? &sf_vm.z.single : &sf_vm.z.generational);
}

bool sf_collector_is_concurrent(void)
{
    return collector != IN_PAUSES;
}

bool sf_collector_can_be_followed(void)
{
    return collector != ZGC || z.maps[YOUNG];
}

/* Thomas Wang's hash of an integer, which ZGC's tables use. */
static uint32_t wang_hash(uint32_t key)
{
    key = ~key + (key << 15);
    key ^= key >> 12;
    key *= 5;
    key ^= key >> 4;
    key *= 2057;
    return key ^ key >> 16;
}

static uintptr_t table_for(sf_reader *reader, int generation, uintptr_t offset)
{
    uintptr_t map = z.maps[generation];
    return map ? sf_read_word(reader, map + (offset >> GRANULE_SHIFT) * SF_WORD) : 0;
}

/* An entry holds 1, then 45 bits of the new offset, then the object's index in its old page. An
 * object with no entry has not moved yet. */
static uintptr_t forwarded(sf_reader *reader, uintptr_t table, uintptr_t offset)
{
    enum { INDEX_SHIFT = 46, MAX_PROBES = 1024 };
    if (!table)
        return offset;
    uint64_t index = (offset - sf_read_word(reader, table + sf_vm.z.table_page)) >>
                     sf_read_word(reader, table + sf_vm.z.table_shift) % 64;
    uint64_t last = sf_read_word(reader, table + sf_vm.z.table_length) - 1;
    for (uint64_t i = 0, first = wang_hash((uint32_t)index); i < MAX_PROBES; i++) {
        uint64_t entry =
            sf_read_word(reader, table + z.table_size + ((first + i) & last) * SF_WORD);
        if (entry % 2 == 0)
            break;
        if (entry >> INDEX_SHIFT == index)
            return entry % (1UL << INDEX_SHIFT) / 2;
    }
    return offset;
}

/* The colour has one of four bits, whose number tells for each generation whether the reference is
 * older than its last move. If it is for both, only one of them can have the object's page. */
static uintptr_t table_by_colour(sf_reader *reader, uintptr_t reference, uintptr_t offset)
{
    enum { FROM_OLD_TO_OLD = 0x30 };
    unsigned stale = sf_zgc_colour(reference) ^ sf_zgc_colour(~sf_word_at(z.bad_colours));
    bool is_stale_in_old = stale >> OLD & 1;
    bool may_be_young = stale >> YOUNG & 1 &&
                        !(is_stale_in_old && (reference & FROM_OLD_TO_OLD) == FROM_OLD_TO_OLD);
    uintptr_t table = may_be_young ? table_for(reader, YOUNG, offset) : 0;
    return table || !is_stale_in_old ? table : table_for(reader, OLD, offset);
}

static uintptr_t follow_zgc(sf_reader *reader, uintptr_t reference)
{
    uintptr_t address = collector == ZGC ? reference : sf_zgc_address(reference);
    if (!address || !z.bad_colours)
        return address;
    uintptr_t offset = address & z.offset_mask;
    if (collector == GENERATIONAL_ZGC)
        return address - offset +
               forwarded(reader, table_by_colour(reader, reference, offset), offset);
    if (reference & sf_word_at(z.bad_colours))
        offset = forwarded(reader, table_for(reader, YOUNG, offset), offset);
    return z.offset_mask + 1 + offset; /* each colour is a view of the same memory */
}

/* Shenandoah leaves the new address in the old header. */
static uintptr_t follow_shenandoah(sf_reader *reader, uintptr_t object)
{
    enum { MOVED = 3 };
    uintptr_t header = sf_read_word(reader, object);
    return (header & MOVED) == MOVED && header > MOVED ? header - MOVED : object;
}

SF_RARE uintptr_t sf_collector_follow(sf_reader *reader, uintptr_t reference)
{
    if (!reference || collector == IN_PAUSES)
        return reference;
    return collector == SHENANDOAH ? follow_shenandoah(reader, reference)
                                   : follow_zgc(reader, reference);
}

/* The count rises within a pause. Read out of order, it could be the new one while the flag is
 * still clear, and the whole pause would then pass unseen. */
uint64_t sf_collector_pauses(void)
{
    atomic_thread_fence(memory_order_acquire);
    uintptr_t heap = sf_word_at(sf_vm.heap.instance);
    const volatile bool *is_paused = (const bool *)(heap + sf_vm.heap.is_paused);
    bool was_paused = *is_paused;
    atomic_thread_fence(memory_order_acquire);
    uint64_t count = (uint32_t)sf_int_at(heap + sf_vm.heap.collections);
    atomic_thread_fence(memory_order_acquire);
    uint64_t pauses = 2 * count + (was_paused || *is_paused);
    atomic_thread_fence(memory_order_acquire);
    return pauses;
}
