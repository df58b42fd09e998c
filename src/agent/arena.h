/* Memory of a fixed size that signal handlers take from, and that is given back all at once. The
 * last two functions are signal-safe. */
#ifndef SUREFOOT_AGENT_ARENA_H
#define SUREFOOT_AGENT_ARENA_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum { ARENA_WORD = 8 }; /* all that is taken is aligned to this */

struct arena {
    char *memory;
    size_t size;
    atomic_size_t used;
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

#endif
