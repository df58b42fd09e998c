#include "jfr/constants.h"

#include "common/room.h"

bool jfr_add_constant(struct jfr_constants *constants, uint64_t key, const uint8_t *value,
                      size_t size)
{
    if (!make_room(&constants->items, &constants->capacity, constants->count + 1,
                   sizeof *constants->items))
        return false;
    if (!constants->base)
        constants->base = value;
    constants->items[constants->count++] =
        (struct jfr_constant){key, (uint32_t)(value - constants->base), (uint32_t)size};
    return true;
}

/* Most recorders count their keys up, and then a look-up need read only the slot. */
static void choose_slots(struct jfr_constants *constants)
{
    enum { MOST_SLOTS_A_KEY = 6 };
    uint64_t least = UINT64_MAX, most = 0;
    for (size_t i = 0; i < constants->count; i++) {
        uint64_t key = constants->items[i].key;
        least = key < least ? key : least;
        most = key > most ? key : most;
    }
    constants->least_key = least;
    constants->is_dense = most - least < MOST_SLOTS_A_KEY * constants->count;
    constants->slot_count = constants->is_dense ? most - least + 2 : 8;
    while (!constants->is_dense && constants->slot_count < 2 * constants->count)
        constants->slot_count *= 2;
}

bool jfr_index_constants(struct jfr_constants *constants)
{
    if (constants->count == 0)
        return true;
    choose_slots(constants);
    constants->slots = calloc(constants->slot_count, sizeof *constants->slots);
    for (uint32_t i = 0; constants->slots && i < constants->count; i++) {
        uint32_t *slot = jfr_slot_for(constants, constants->items[i].key);
        if (!*slot)
            *slot = i + 1;
    }
    return constants->slots != NULL;
}

void jfr_clear_constants(struct jfr_constants *constants)
{
    free(constants->items);
    free(constants->slots);
}
