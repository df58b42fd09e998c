/* A recording repeats the outer frames of its stacks, which are the last bytes of each. This finds
 * by a hash of those bytes where in the profile they lead, so that only the inner frames need be
 * read. A cache is for one chunk and one type of frame, which must be of numbers alone. */
#ifndef SUREFOOT_REPORT_SUFFIX_CACHE_H
#define SUREFOOT_REPORT_SUFFIX_CACHE_H

#include "report/profile.h"

enum { SUFFIX_BLOCK = 16, MOST_SUFFIX_BLOCKS = 512 };

/* The outer frames that lie in the last blocks of some stack. */
struct suffix {
    uint64_t hash;
    uint32_t node;
    uint16_t frame_count; /* in the recording; 0 in a free entry */
    uint16_t depth : 15;  /* in the profile, which has markers and inlined C frames too */
    uint16_t is_incomplete : 1;
};

struct suffix_cache {
    struct suffix *entries;
    size_t mask;
};

/* Of the last 1, 2, 3 and more blocks of one stack. */
struct suffix_hashes {
    size_t count;
    uint64_t of[MOST_SUFFIX_BLOCKS];
};

/* False if memory ran out. Free `entries` to end it. */
bool suffix_cache_begin(struct suffix_cache *cache, size_t stack_count);

/* Also begins to fetch the entries, so call it well before suffix_find(). Stacks share nothing
 * unless their seeds are equal. */
void suffix_hash(const struct suffix_cache *cache, const uint8_t *start, const uint8_t *end,
                 uint64_t seed, struct suffix_hashes *hashes);

/* The longest that is known, or zeros. `blocks` gets its length. */
struct suffix suffix_find(const struct suffix_cache *cache, const struct suffix_hashes *hashes,
                          size_t *blocks);

void suffix_remember(struct suffix_cache *cache, uint64_t hash, size_t frame_count,
                     struct stack_start start);

#endif
