/* What the signal handlers have recorded, in five tables that share one capped arena:
 *
 *   table      key                     value
 *   texts      a string with its NUL   none
 *   libraries  struct library          its fingerprint, until the export
 *   places     struct place            free for the export
 *   frames     a surefoot_frame        the id of its place
 *   stacks     struct recorded_stack   its samples
 *
 * A place holds copies of its names, so a recording stays true when code is unloaded. `frames` is a
 * cache that saves asking for the names again. Every sample is counted: in a stack, or as lost. */
#ifndef SUREFOOT_AGENT_RECORDING_H
#define SUREFOOT_AGENT_RECORDING_H

#include "agent/table.h"

enum { MAX_DEPTH = 8192 };

enum place_kind { PLACE_JAVA, PLACE_C, PLACE_STUB, PLACE_GAP, PLACE_UNKNOWN };

/* A key is compared as bytes, so it has no padding. */
struct library {
    entry_id path;  /* a text */
    uint32_t stamp; /* of its frames: builds can take turns at one path */
};

struct place {
    uint64_t kind;   /* enum place_kind */
    uint64_t offset; /* PLACE_C: in the library */
    entry_id owner;  /* the text of the class, or the library */
    entry_id name;   /* the text of the method or stub */
};

struct recorded_stack {
    uint32_t end;               /* surefoot_end */
    entry_id places[MAX_DEPTH]; /* innermost first; the key ends after the last one */
};

struct recording {
    struct arena arena;
    struct table texts, libraries, places, frames, stacks;
    struct workspace *workspaces; /* private to the recorder */
    _Atomic uint64_t walks, walk_ns;
    _Atomic uint64_t samples_over_memory_limit;
    _Atomic uint64_t samples_without_workspace;
    uint64_t samples_between_ticks;
};

#endif
