#include "agent/workspace.h"

#include <sched.h>
#include <sys/mman.h>

#include "arch/machine.h"

enum { SHARED_WORKSPACES = 64, WORKSPACES = SHARED_WORKSPACES + OBSERVER_COUNT };

bool workspaces_create(struct workspaces *all, uint32_t depth)
{
    size_t size = sizeof(struct workspace) + depth * sizeof(surefoot_frame) +
                  size_of_stack(depth + MAX_ADDED_FRAMES);
    all->size = (size + SF_CACHE_LINE - 1) / SF_CACHE_LINE * SF_CACHE_LINE;
    all->memory = reserve_memory(WORKSPACES * all->size);
    return all->memory != NULL;
}

void workspaces_destroy(struct workspaces *all)
{
    if (all->memory)
        munmap(all->memory, WORKSPACES * all->size);
}

static struct workspace *workspace_at(const struct workspaces *all, size_t index)
{
    return (struct workspace *)(all->memory + index * all->size);
}

struct workspace *workspace_of(const struct workspaces *all, enum observer observer)
{
    return workspace_at(all, SHARED_WORKSPACES + observer);
}

/* Each CPU tries its own first, so few workspaces are ever touched and those stay in its cache. */
struct workspace *workspace_borrow(const struct workspaces *all)
{
    unsigned first = (unsigned)sched_getcpu();
    for (unsigned i = 0; i < SHARED_WORKSPACES; i++) {
        struct workspace *workspace = workspace_at(all, (first + i) % SHARED_WORKSPACES);
        if (!atomic_exchange(&workspace->taken, true))
            return workspace;
    }
    return NULL;
}

void workspace_return(struct workspace *workspace)
{
    atomic_store_explicit(&workspace->taken, false, memory_order_release);
}
