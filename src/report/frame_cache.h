/* Most of a recording is the same few thousand frames, again and again. This finds a frame by its
 * bytes, so that they need not be decoded. A cache is for one type of frame in one chunk. */
#ifndef SUREFOOT_REPORT_FRAME_CACHE_H
#define SUREFOOT_REPORT_FRAME_CACHE_H

#include "jfr/decode.h"

enum { FRAME_CACHE_BITS = 16 };

struct cached_frame {
    uint64_t low;
    uint32_t high;
    uint32_t frame : 31; /* its index */
    uint32_t has_host : 1;
};

/* Up to 12 bytes, with ones after the first `size`, so that no key is all zeros. */
struct frame_key {
    uint64_t low;
    uint32_t high;
    uint32_t size; /* 0 if the frame has no key */
};

static inline uint64_t without_lowest_bit(uint64_t bits)
{
    return bits & (bits - 1);
}

/* Guesses that a frame is four numbers. A key may be stored only if decoding took `size` bytes. */
static inline struct frame_key frame_key_at(const struct jfr_cursor *cursor)
{
    if (jfr_left(cursor) < 16)
        return (struct frame_key){0};
    uint64_t low = jfr_word_at(cursor->at), ends = jfr_ends_in(low);
    uint64_t last = without_lowest_bit(without_lowest_bit(without_lowest_bit(ends)));
    if (last)
        return (struct frame_key){low | (last ^ -last), UINT32_MAX, __builtin_ctzll(last) / 8 + 1};
    uint64_t high = jfr_word_at(cursor->at + 8);
    last = (uint32_t)jfr_ends_in(high);
    for (int i = 0; i < 3; i++) {
        last = ends ? last : without_lowest_bit(last);
        ends = without_lowest_bit(ends);
    }
    return last ? (struct frame_key){low, (uint32_t)(high | (last ^ -last)),
                                     __builtin_ctzll(last) / 8 + 9}
                : (struct frame_key){0};
}

static inline struct cached_frame *frame_cache_place(struct cached_frame *cache,
                                                     const struct frame_key *key)
{
    uint64_t hash = (key->low + key->high * 0x100000001b3U) * 0x9e3779b97f4a7c15U;
    return &cache[hash >> (64 - FRAME_CACHE_BITS)];
}

static inline bool frame_is_cached(const struct cached_frame *place, const struct frame_key *key)
{
    return key->size && place->low == key->low && place->high == key->high;
}

#endif
