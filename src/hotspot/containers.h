/* Finds virtual threads. The JVM keeps no list of them, but the JDK keeps each in a set: that of
 * the executor or the structured scope which started it, or else a common one. These are hash
 * tables, of which each turn of a search takes a part. */
#ifndef SF_HOTSPOT_CONTAINERS_H
#define SF_HOTSPOT_CONTAINERS_H

#include "hotspot/layout.h"

enum { SF_LARGE_CONTAINERS = 16 };

/* Which threads a search meets follows from the turn. */
typedef struct sf_search {
    sf_reader *reader;
    uint32_t budget; /* as in surefoot_round; not 0 */
    uint64_t pauses; /* the collector's at the start: another ends the search */
    bool is_once;    /* a small table is left out of the turns after its first sweep */
    uint64_t longest_sweep;
    uint32_t *large; /* SF_LARGE_CONTAINERS hashes that are kept between turns; 0 for none */
    bool is_cut;     /* some were left out: it ran out of steps, or scopes nest too deeply */
    uint32_t wanted; /* private */
    uint64_t steps;  /* private */
    /* The thread is found once in `sweep` turns. Returns false to end the search. */
    bool (*visit)(struct sf_search *search, uintptr_t thread, uint64_t sweep);
} sf_search;

/* False if it was ended. Not signal-safe, because sets nest. */
bool sf_search_threads(sf_search *search, uint64_t turn);

#endif
