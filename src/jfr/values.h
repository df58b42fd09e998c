/* Reads events and constants as a chunk's catalog describes them. What a file lacks is no fault: an
 * absent field or constant reads as 0, as "" or as a record with no fields. */
#ifndef SUREFOOT_JFR_VALUES_H
#define SUREFOOT_JFR_VALUES_H

#include "jfr/catalog.h"

struct jfr_record {
    const struct jfr_class *type; /* NULL for an absent record */
    const uint8_t *end;           /* nothing of it lies beyond */
    /* By jfr_field_index(): a number or a key itself, and the address of any other value. */
    uint64_t values[JFR_KEPT_FIELDS + 1];
};

/* False if it does not fit, or nests too deeply. */
bool jfr_take_record(struct jfr_cursor *cursor, const struct jfr_class *type,
                     struct jfr_record *record);

/* Adds the body of a checkpoint event to the catalog. Of two constants with one key, the first
 * counts, as in the JDK's parser. */
enum jfr_outcome jfr_take_constants(struct jfr_cursor *cursor, struct jfr_catalog *catalog);

/* The slot that holds `key`, or else a free one. `type` has slots. */
static inline size_t jfr_slot_for(const struct jfr_class *type, uint64_t key)
{
    size_t mask = type->slot_count - 1;
    size_t slot = ((key ^ key >> 32) * 0x9e3779b97f4a7c15U >> 32) & mask;
    while (type->slots[slot].value && type->slots[slot].key != key)
        slot = (slot + 1) & mask;
    return slot;
}

/* The slot of a constant, or `slot_count` if there is no such constant. */
static inline size_t jfr_find_constant(const struct jfr_class *type, uint64_t key)
{
    size_t slot = type->slot_count ? jfr_slot_for(type, key) : 0;
    return type->slot_count && type->slots[slot].value ? slot : type->slot_count;
}

/* The field, if `type` has it as one key of a constant. Otherwise JFR_NO_FIELD, and a type that has
 * no constants. */
struct jfr_reference {
    size_t field;
    const struct jfr_class *type;
};
struct jfr_reference jfr_reference_named(const struct jfr_class *type, const char *name);

/* The field, if `type` has it as one number. Otherwise JFR_NO_FIELD. */
size_t jfr_number_field(const struct jfr_class *type, const char *name);

/* `end` is that of the chunk. False if the slot is free or `slot_count`, or the type is no record.
 */
bool jfr_read_constant(const struct jfr_class *type, size_t slot, const uint8_t *end,
                       struct jfr_record *record);

/* These find a field by its name each time, so they are not for what every sample needs. */
uint64_t jfr_number_of(const struct jfr_record *record, const char *name);
bool jfr_constant_of(const struct jfr_record *record, const char *name,
                     struct jfr_record *constant);

/* A string, or a constant that only wraps one, to free(). NULL if memory ran out. */
char *jfr_text_of(const struct jfr_record *record, const char *name);

/* Points `items` at an array of records, and returns their number and their type. */
size_t jfr_records_of(const struct jfr_record *record, const char *name, struct jfr_cursor *items,
                      const struct jfr_class **type);

#endif
