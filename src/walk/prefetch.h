/* Real walks run on cold CPU caches, and each frame's site tells where the next return address is:
 * one memory latency for each frame. So the stack ahead is scanned for words that may be return
 * addresses, and their sites are all fetched at once. This is only a hint, and changes no result.
 */
#ifndef SF_WALK_PREFETCH_H
#define SF_WALK_PREFETCH_H

#include "walk/source.h"

/* Fetches what the first step will need. */
void sf_prefetch_start(const sf_source *source, uintptr_t pc);

/* Notes that the stack from `sp` up is wanted next, as far as it lies in `mapped`. */
static inline void sf_plan_scan(sf_source *source, sf_range mapped, uintptr_t sp)
{
    if (sp >= source->scanned && sf_range_has(mapped, sp) && source->cache)
        source->to_scan = (sf_range){sp, mapped.begin + mapped.size - sp};
}

void sf_scan_stack(sf_source *source);

/* Scans some of what was planned. The best time is while other memory is awaited anyway. */
static inline void sf_prefetch_sites(sf_source *source)
{
    if (source->to_scan.size)
        sf_scan_stack(source);
}

/* For C code, which in the JVM links its frames by fp. */
void sf_prefetch_c_sites(sf_source *source, sf_range mapped, uintptr_t fp);

#endif
