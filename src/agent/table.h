/* Sets of byte strings that signal handlers add to: no lock, no allocation, no removal.
 *
 * Tables take their memory from one arena of a fixed size, which is therefore the cap on it. An
 * entry never moves, its key never changes, and equal keys in one table have the same id.
 * The last four functions are signal-safe. */
#ifndef SUREFOOT_AGENT_TABLE_H
#define SUREFOOT_AGENT_TABLE_H

#include <stdint.h>

#include "agent/arena.h"

typedef uint32_t entry_id; /* 0 is no entry */

struct entry {
    entry_id next; /* in the same bucket */
    uint32_t key_size;
    _Atomic uint64_t value;
    unsigned char key[]; /* aligned to 8 bytes */
};

struct table {
    struct arena *arena;
    _Atomic entry_id *buckets;
    size_t bucket_count;
};

/* False if the arena has no room for the buckets. */
bool table_create(struct table *table, struct arena *arena, size_t bucket_count);

entry_id table_find(const struct table *table, const void *key, size_t size);

/* Several of these in a row wait for memory together, and the searches then need not. */
void table_prefetch(const struct table *table, const void *key, size_t size);

/* Finds `key`, or adds it with `value`. 0 if it is new and the arena is full. */
entry_id table_intern(struct table *table, const void *key, size_t size, uint64_t value);

static inline struct entry *table_entry(const struct table *table, entry_id id)
{
    return (struct entry *)(table->arena->memory + (size_t)id * ARENA_WORD);
}

#endif
