/* Sets of byte strings that signal handlers add to: no lock, no allocation, no removal.
 *
 * Tables take their memory from one arena of a fixed size, which is therefore the cap on it. An
 * entry never moves, its key never changes, and equal keys in one table have the same id.
 * arena_take() and the last three functions are signal-safe. */
#ifndef SUREFOOT_AGENT_TABLE_H
#define SUREFOOT_AGENT_TABLE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint32_t entry_id; /* 0 is no entry */

struct entry {
    entry_id next; /* in the same bucket */
    uint32_t key_size;
    _Atomic uint64_t value;
    unsigned char key[]; /* aligned to 8 bytes */
};

struct arena {
    char *memory;
    size_t size;
    atomic_size_t used;
};

struct table {
    struct arena *arena;
    _Atomic entry_id *buckets;
    size_t bucket_count;
};

/* Reserves address space, for munmap(), or gives NULL. A page costs memory only once it is used. */
void *reserve_memory(size_t size);

bool arena_create(struct arena *arena, size_t size);
void arena_destroy(struct arena *arena);

/* Gives its pages back. Its tables must then be created again. */
void arena_empty(struct arena *arena);

/* Zeroed memory, or NULL if the arena is full. */
void *arena_take(struct arena *arena, size_t size);

/* Whether arena_take() has failed. */
static inline bool arena_is_full(const struct arena *arena)
{
    return arena->used > arena->size;
}

/* False if the arena has no room for the buckets. */
bool table_create(struct table *table, struct arena *arena, size_t bucket_count);

entry_id table_find(const struct table *table, const void *key, size_t size);

/* Finds `key`, or adds it with `value`. 0 if it is new and the arena is full. */
entry_id table_intern(struct table *table, const void *key, size_t size, uint64_t value);

struct entry *table_entry(const struct table *table, entry_id id);

#endif
