/* Every value takes at least one byte, and nesting is limited, so the work of reading a record is
 * bounded by its size whatever the metadata says. */
#include "jfr/values.h"

#include <stdlib.h>
#include <string.h>

static void skip_fields(struct jfr_cursor *cursor, const struct jfr_class *type, int depth);

static uint64_t take_rare_value(struct jfr_cursor *cursor, enum jfr_layout layout,
                                const struct jfr_class *type, int depth)
{
    const uint8_t *start = cursor->at;
    if (layout == JFR_AS_STRING)
        jfr_skip_string(cursor);
    else if (layout == JFR_AS_RECORD)
        skip_fields(cursor, type, depth + 1);
    else
        jfr_skip(cursor, layout == JFR_AS_FLOAT ? 4 : 8);
    return (uintptr_t)start;
}

static inline uint64_t take_value(struct jfr_cursor *cursor, enum jfr_layout layout,
                                  const struct jfr_class *type, int depth)
{
    if (layout == JFR_AS_NUMBER || layout == JFR_AS_KEY)
        return jfr_take_number(cursor);
    return layout == JFR_AS_BYTE ? jfr_take_byte(cursor)
                                 : take_rare_value(cursor, layout, type, depth);
}

bool jfr_has_few_numbers_alone(const struct jfr_class *type)
{
    size_t count = 0;
    for (const struct jfr_member *field = type->fields;
         count < type->field_count && count < JFR_KEPT_FIELDS; field++, count++)
        if (field->is_array || (field->layout != JFR_AS_NUMBER && field->layout != JFR_AS_KEY))
            return false;
    return count > 0 && count == type->field_count;
}

static uint64_t take_array(struct jfr_cursor *cursor, const struct jfr_member *field, int depth)
{
    const uint8_t *start = cursor->at;
    size_t count = jfr_take_count(cursor);
    if (count > 0 && field->layout == JFR_AS_RECORD && jfr_has_few_numbers_alone(field->type))
        jfr_skip_numbers(cursor, count * field->type->field_count);
    else
        for (; count > 0 && !cursor->failed; count--)
            take_value(cursor, field->layout, field->type, depth);
    return (uintptr_t)start;
}

static inline uint64_t take_field(struct jfr_cursor *cursor, const struct jfr_member *field,
                                  int depth)
{
    return field->is_array ? take_array(cursor, field, depth)
                           : take_value(cursor, field->layout, field->type, depth);
}

static void skip_fields(struct jfr_cursor *cursor, const struct jfr_class *type, int depth)
{
    if (depth >= JFR_DEEPEST_NESTING || type->field_count == 0)
        jfr_refuse(cursor);
    for (size_t i = 0; i < type->field_count && !cursor->failed; i++)
        take_field(cursor, &type->fields[i], depth);
}

static inline bool take_fields(struct jfr_cursor *cursor, const struct jfr_class *type,
                               size_t count, struct jfr_record *record)
{
    record->type = type;
    record->end = cursor->end;
    record->values[JFR_NO_FIELD] = 0;
    for (size_t i = 0; i < count && !cursor->failed; i++) {
        uint64_t value = take_field(cursor, &type->fields[i], 0);
        if (i < JFR_KEPT_FIELDS)
            record->values[i] = value;
    }
    return !cursor->failed;
}

bool jfr_take_record(struct jfr_cursor *cursor, const struct jfr_class *type,
                     struct jfr_record *record)
{
    return take_fields(cursor, type, type->field_count, record);
}

enum jfr_outcome jfr_take_constants(struct jfr_cursor *cursor, struct jfr_catalog *catalog,
                                    const struct jfr_mapping *mapping)
{
    for (int i = 0; i < 3; i++) /* its time, its duration, and the way to the checkpoint before */
        jfr_take_number(cursor);
    jfr_take_byte(cursor); /* why it was written */
    for (size_t pools = jfr_take_count(cursor); pools > 0; pools--) {
        struct jfr_class *type = jfr_class_with_id(catalog, jfr_take_number(cursor));
        if (!type)
            return JFR_MALFORMED;
        for (size_t count = jfr_take_count(cursor); count > 0; count--) {
            const uint8_t *start = cursor->at;
            uint64_t key = jfr_take_number(cursor);
            const uint8_t *value = cursor->at;
            take_value(cursor, type->layout, type, -1);
            if (cursor->failed)
                return JFR_MALFORMED;
            if (!jfr_add_constant(&type->constants, key, value, (size_t)(cursor->at - value)))
                return JFR_NO_MEMORY;
            jfr_step(mapping, start, cursor->at);
        }
    }
    return cursor->failed ? JFR_MALFORMED : JFR_OK;
}

static bool is_single(const struct jfr_class *type, size_t field, enum jfr_layout layout)
{
    return field != JFR_NO_FIELD && !type->fields[field].is_array &&
           type->fields[field].layout == layout;
}

struct jfr_reference jfr_reference_named(const struct jfr_class *type, const char *name)
{
    static const struct jfr_class nothing;
    size_t field = jfr_field_index(type, name);
    return is_single(type, field, JFR_AS_KEY)
               ? (struct jfr_reference){field, type->fields[field].type}
               : (struct jfr_reference){JFR_NO_FIELD, &nothing};
}

size_t jfr_number_field(const struct jfr_class *type, const char *name)
{
    size_t field = jfr_field_index(type, name);
    bool is_number = is_single(type, field, JFR_AS_NUMBER) || is_single(type, field, JFR_AS_BYTE);
    return is_number ? field : JFR_NO_FIELD;
}

size_t jfr_records_field(const struct jfr_class *type, const char *name,
                         const struct jfr_class **item_type)
{
    size_t field = jfr_field_index(type, name);
    bool is_fit = field != JFR_NO_FIELD && type->fields[field].is_array &&
                  type->fields[field].layout == JFR_AS_RECORD;
    *item_type = is_fit ? type->fields[field].type : NULL;
    return is_fit ? field : JFR_NO_FIELD;
}

/* Its end is known, so a last field that is an array need not be gone through. */
static bool take_constant(struct jfr_cursor cursor, const struct jfr_class *type,
                          struct jfr_record *record)
{
    size_t count = type->field_count;
    bool ends_in_array = count > 0 && count <= JFR_KEPT_FIELDS && type->fields[count - 1].is_array;
    if (!take_fields(&cursor, type, count - ends_in_array, record))
        return false;
    if (ends_in_array)
        record->values[count - 1] = (uintptr_t)cursor.at;
    return true;
}

bool jfr_read_constant(const struct jfr_class *type, size_t number, const uint8_t *end,
                       struct jfr_record *record)
{
    if (number < type->constants.count && type->layout == JFR_AS_RECORD) {
        const uint8_t *value = jfr_value_of(&type->constants, number);
        record->own_end = value + type->constants.items[number].size;
        if (take_constant((struct jfr_cursor){value, end, false}, type, record))
            return true;
    }
    *record = (struct jfr_record){.end = end};
    return false;
}

uint64_t jfr_number_of(const struct jfr_record *record, const char *name)
{
    return record->values[jfr_number_field(record->type, name)];
}

bool jfr_constant_of(const struct jfr_record *record, const char *name, struct jfr_record *constant)
{
    struct jfr_reference reference = jfr_reference_named(record->type, name);
    size_t number = jfr_find_constant(&reference.type->constants, record->values[reference.field]);
    return jfr_read_constant(reference.type, number, record->end, constant);
}

static struct jfr_cursor cursor_at(const struct jfr_record *record, size_t field)
{
    return (struct jfr_cursor){(const uint8_t *)(uintptr_t)record->values[field], record->end,
                               false};
}

static bool go_to_constant(struct jfr_cursor *cursor, const struct jfr_class *type, uint64_t key)
{
    size_t number = jfr_find_constant(&type->constants, key);
    if (number < type->constants.count)
        cursor->at = jfr_value_of(&type->constants, number);
    return number < type->constants.count;
}

/* Moves to the characters of a field, through the constants and wrappers on the way. */
static bool find_string(const struct jfr_record *record, size_t index, struct jfr_cursor *cursor)
{
    if (index == JFR_NO_FIELD)
        return false;
    const struct jfr_member *field = &record->type->fields[index];
    uint64_t key = record->values[index];
    *cursor = cursor_at(record, index);
    for (int depth = 0; depth < JFR_DEEPEST_NESTING && !field->is_array; depth++) {
        const struct jfr_class *type = field->type;
        if (field->layout == JFR_AS_KEY && !go_to_constant(cursor, type, key))
            return false;
        if (type->layout == JFR_AS_STRING)
            return !jfr_take_string_key(cursor, &key) || go_to_constant(cursor, type, key);
        if (type->layout != JFR_AS_RECORD || type->field_count != 1)
            return false;
        field = type->fields;
        if (field->layout == JFR_AS_KEY)
            key = jfr_take_number(cursor);
    }
    return false;
}

char *jfr_text_of(const struct jfr_record *record, const char *name)
{
    struct jfr_cursor cursor;
    return find_string(record, jfr_field_index(record->type, name), &cursor)
               ? jfr_take_string(&cursor)
               : strdup("");
}

size_t jfr_items_of(const struct jfr_record *record, size_t field, struct jfr_cursor *items)
{
    if (!record->type || field == JFR_NO_FIELD)
        return 0;
    *items = cursor_at(record, field);
    return jfr_take_count(items);
}
