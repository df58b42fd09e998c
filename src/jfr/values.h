/* Reads events and constants as a chunk's catalog describes them. What a file lacks is no fault: an
 * absent field or constant reads as 0, as "" or as a record with no fields. */
#ifndef SUREFOOT_JFR_VALUES_H
#define SUREFOOT_JFR_VALUES_H

#include "jfr/catalog.h"
#include "jfr/mapping.h"

struct jfr_record {
    const struct jfr_class *type; /* NULL for an absent record */
    const uint8_t *end;           /* nothing of it lies beyond */
    const uint8_t *own_end;       /* where it ends itself, if it is a constant */
    /* By jfr_field_index(): a number or a key itself, and the address of any other value. */
    uint64_t values[JFR_KEPT_FIELDS + 1];
};

/* False if it does not fit, or nests too deeply. */
bool jfr_take_record(struct jfr_cursor *cursor, const struct jfr_class *type,
                     struct jfr_record *record);

/* Adds the body of a checkpoint event to the catalog. */
enum jfr_outcome jfr_take_constants(struct jfr_cursor *cursor, struct jfr_catalog *catalog,
                                    const struct jfr_mapping *mapping);

bool jfr_has_few_numbers_alone(const struct jfr_class *type);

/* The field, if `type` has it as one key of a constant. Otherwise JFR_NO_FIELD, and a type that has
 * no constants. */
struct jfr_reference {
    size_t field;
    const struct jfr_class *type;
};
struct jfr_reference jfr_reference_named(const struct jfr_class *type, const char *name);

/* The field, if `type` has it as one number. Otherwise JFR_NO_FIELD. */
size_t jfr_number_field(const struct jfr_class *type, const char *name);

/* The field and the type of its items, if `type` has it as an array of records. Otherwise
 * JFR_NO_FIELD and NULL. */
size_t jfr_records_field(const struct jfr_class *type, const char *name,
                         const struct jfr_class **item_type);

/* Points `items` at those of such a field, and returns their number. */
size_t jfr_items_of(const struct jfr_record *record, size_t field, struct jfr_cursor *items);

/* `end` is that of the chunk. False if there is no such number, or the type is no record. */
bool jfr_read_constant(const struct jfr_class *type, size_t number, const uint8_t *end,
                       struct jfr_record *record);

/* These find a field by its name each time, so they are not for what every sample needs. */
uint64_t jfr_number_of(const struct jfr_record *record, const char *name);
bool jfr_constant_of(const struct jfr_record *record, const char *name,
                     struct jfr_record *constant);

/* A string, or a constant that only wraps one, to free(). NULL if memory ran out. */
char *jfr_text_of(const struct jfr_record *record, const char *name);

#endif
