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

static bool counts_by_ones(const struct jfr_constants *constants)
{
    for (size_t i = 1; i < constants->count; i++)
        if (constants->items[i].key != constants->items[0].key + i)
            return false;
    return true;
}

bool jfr_index_constants(struct jfr_constants *constants)
{
    if (counts_by_ones(constants))
        return true;
    for (constants->slot_count = 8; constants->slot_count < 2 * constants->count;)
        constants->slot_count *= 2;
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
