/* What the search for callees reads beyond sf_vm, in the same form. */
#ifndef CHAIN_LAYOUT_H
#define CHAIN_LAYOUT_H

#include "hotspot/layout.h"

typedef struct {
    bool is_loaded;
    int16_t pool_cache, pool_classes;
    /* The entries for calls follow the cache up to JDK 21, and are then an array of their own. */
    int16_t cache_size, cache_calls, call_size, call_index;
    int16_t first_subclass, next_sibling;
    int16_t array_data; /* of an Array of words, which starts with its length */
} chain_layout;

extern chain_layout chain_vm;

#endif
