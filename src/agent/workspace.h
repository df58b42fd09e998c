/* A stack of the full depth does not fit on a signal stack, so each walk has a workspace. All but
 * the first two functions are signal-safe. */
#ifndef SUREFOOT_AGENT_WORKSPACE_H
#define SUREFOOT_AGENT_WORKSPACE_H

#include "agent/library.h"
#include "agent/recording.h"

enum { NAME_SPACE = 16384, RECENT_FRAMES = 256 };

/* The threads that walk others. Each has a workspace of its own. */
enum observer { OBSERVER_OF_WALL, OBSERVER_OF_SWITCHES, OBSERVER_COUNT };

/* What an earlier stack had at some distance from its root. */
struct recent_frame {
    surefoot_frame frame;
    entry_id id;
    uint32_t lifetime; /* of the generation that `id` belongs to */
};

/* The frames are followed by a struct recorded_stack of the same depth. */
struct workspace {
    atomic_bool taken;
    char names[NAME_SPACE];
    library_page page;
    struct thread_tag tag;
    char labels[SUREFOOT_LABEL_BYTES], earlier_labels[SUREFOOT_LABEL_BYTES];
    uint64_t kernel_pcs[MAX_KERNEL_FRAMES];
    struct recent_frame recent[RECENT_FRAMES];
    surefoot_frame frames[];
};

struct workspaces {
    char *memory;
    size_t size; /* of each */
};

/* False with errno set. The second accepts that case too. */
bool workspaces_create(struct workspaces *all, uint32_t depth);
void workspaces_destroy(struct workspaces *all);

struct workspace *workspace_of(const struct workspaces *all, enum observer observer);

/* Never waits. NULL if all are taken. */
struct workspace *workspace_borrow(const struct workspaces *all);
void workspace_return(struct workspace *workspace);

#endif
