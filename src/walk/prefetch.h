/* Real walks run on cold CPU caches, and each frame's site tells where the next return address is:
 * one memory latency for each frame. So the stack ahead is scanned for words that may be return
 * addresses, and their sites are all fetched at once. This is only a hint, and changes no result.
 */
#ifndef SF_WALK_PREFETCH_H
#define SF_WALK_PREFETCH_H

#include "walk/source.h"

/* Fetches what the first step will need, and the room for the frames. */
void sf_prefetch_start(const sf_source *source, uintptr_t pc, uintptr_t sp, void *frames);

/* Fetches the walker's own code and tables, most of which only a walk that learns will run. */
void sf_prefetch_code(void);

/* Scans some of `stack` from `from` up, and returns where it stopped. */
uintptr_t sf_prefetch_sites(const sf_source *source, sf_range stack, uintptr_t from);

#endif
