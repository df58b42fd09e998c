#include "agent/arena.h"

#include <string.h>
#include <sys/mman.h>

void *reserve_memory(size_t size)
{
    /* After mlockall(), memory that is mapped writable is filled at once. */
    void *memory = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    munlock(memory, size);
    if (mprotect(memory, size, PROT_READ | PROT_WRITE) == 0)
        return memory;
    munmap(memory, size);
    return NULL;
}

bool arena_create(struct arena *arena, size_t size)
{
    arena->memory = reserve_memory(size);
    arena->size = size;
    arena->used = ARENA_WORD; /* keeps id 0 free */
    return arena->memory != NULL;
}

void arena_empty(struct arena *arena)
{
    if (madvise(arena->memory, arena->size, MADV_DONTNEED) != 0) /* as after mlockall() */
        memset(arena->memory, 0, arena->size);
    arena->used = ARENA_WORD;
}

void arena_destroy(struct arena *arena)
{
    if (arena->memory)
        munmap(arena->memory, arena->size);
}

void *arena_take(struct arena *arena, size_t size)
{
    size = (size + ARENA_WORD - 1) / ARENA_WORD * ARENA_WORD;
    size_t start = atomic_fetch_add(&arena->used, size);
    return start + size <= arena->size ? arena->memory + start : NULL;
}
