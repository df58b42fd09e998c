/* A bucket is a list that grows at its head by compare-and-swap. An entry is complete before it is
 * linked, so a reader never waits, and a writer that is interrupted blocks nobody. An id is the
 * entry's offset in the arena, in words. */
#include "agent/table.h"

#include <string.h>

enum { WORD = ARENA_WORD };

bool table_create(struct table *table, struct arena *arena, size_t bucket_count)
{
    *table = (struct table){
        .arena = arena,
        .buckets = arena_take(arena, bucket_count * sizeof *table->buckets),
        .bucket_count = bucket_count,
    };
    return table->buckets != NULL;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    return ((hash << 26 | hash >> 38) ^ word) * UINT64_C(0x9e3779b97f4a7c15);
}

static _Atomic entry_id *bucket_of(const struct table *table, const unsigned char *key, size_t size)
{
    uint64_t hash = size;
    for (uint64_t word; size >= WORD; key += WORD, size -= WORD) {
        memcpy(&word, key, WORD);
        hash = mix(hash, word);
    }
    while (size > 0)
        hash = mix(hash, key[--size]);
    /* The high bits of a product are the well-mixed ones. */
    return &table->buckets[(hash >> 32) * table->bucket_count >> 32];
}

static entry_id search_list(const struct table *table, entry_id id, const void *key, size_t size)
{
    while (id) {
        const struct entry *entry = table_entry(table, id);
        if (entry->key_size == size && memcmp(entry->key, key, size) == 0)
            break;
        id = entry->next;
    }
    return id;
}

entry_id table_find(const struct table *table, const void *key, size_t size)
{
    return search_list(table, *bucket_of(table, key, size), key, size);
}

void table_prefetch(const struct table *table, const void *key, size_t size)
{
    __builtin_prefetch(table_entry(table, *bucket_of(table, key, size)));
}

static entry_id new_entry(struct arena *arena, const void *key, size_t size, uint64_t value)
{
    struct entry *entry = arena_take(arena, sizeof *entry + size);
    if (!entry)
        return 0;
    entry->key_size = (uint32_t)size;
    atomic_init(&entry->value, value);
    memcpy(entry->key, key, size);
    return (entry_id)(((char *)entry - arena->memory) / WORD);
}

entry_id table_intern(struct table *table, const void *key, size_t size, uint64_t value)
{
    _Atomic entry_id *bucket = bucket_of(table, key, size);
    entry_id head = *bucket;
    entry_id fresh = 0;
    /* A swap fails only if another thread added an entry, which may be this very key. */
    do {
        entry_id found = search_list(table, head, key, size);
        if (found)
            return found;
        if (!fresh)
            fresh = new_entry(table->arena, key, size, value);
        if (!fresh)
            return 0;
        table_entry(table, fresh)->next = head;
    } while (!atomic_compare_exchange_strong(bucket, &head, fresh));
    return fresh;
}
