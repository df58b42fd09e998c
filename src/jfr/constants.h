/* The constants of each type, by key. */
#ifndef SUREFOOT_JFR_CONSTANTS_H
#define SUREFOOT_JFR_CONSTANTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct jfr_constant {
    uint64_t key;
    uint32_t start, size; /* of its value, from `base` */
};

/* Begins zeroed. A constant's number is its place in `items`, which is its order in the file. */
struct jfr_constants {
    const uint8_t *base;
    struct jfr_constant *items;
    size_t count;

    /* private */
    size_t capacity;
    uint32_t *slots; /* numbers + 1: by key - least_key if `is_dense`, or else a hash table */
    size_t slot_count;
    uint64_t least_key;
    bool is_dense;
};

/* Values come in the order of one chunk. False if memory ran out. */
bool jfr_add_constant(struct jfr_constants *constants, uint64_t key, const uint8_t *value,
                      size_t size);

/* Follows the last jfr_add_constant(). Of two constants with one key, the first counts, as in the
 * JDK's parser. False if memory ran out. */
bool jfr_index_constants(struct jfr_constants *constants);

void jfr_clear_constants(struct jfr_constants *constants);

/* The slot that holds `key`, or else a free one. */
static inline uint32_t *jfr_slot_for(const struct jfr_constants *constants, uint64_t key)
{
    if (constants->is_dense) { /* the last slot is always free */
        uint64_t slot = key - constants->least_key, last = constants->slot_count - 1;
        return &constants->slots[slot < last ? slot : last];
    }
    size_t mask = constants->slot_count - 1;
    size_t slot = ((key ^ key >> 32) * 0x9e3779b97f4a7c15U >> 32) & mask;
    while (constants->slots[slot] && constants->items[constants->slots[slot] - 1].key != key)
        slot = (slot + 1) & mask;
    return &constants->slots[slot];
}

/* The number of a constant, or `count` if there is none with that key. */
static inline size_t jfr_find_constant(const struct jfr_constants *constants, uint64_t key)
{
    uint32_t found = constants->slots ? *jfr_slot_for(constants, key) : 0;
    return found ? found - 1 : constants->count;
}

static inline const uint8_t *jfr_value_of(const struct jfr_constants *constants, size_t number)
{
    return constants->base + constants->items[number].start;
}

#endif
