/* Metadata is a table of strings and then a tree of elements, as in XML. Only two kinds matter
 * here: <class name id>, and within it <field name class constantPool dimension>. */
#include "jfr/catalog.h"

#include <stdlib.h>
#include <string.h>

#include "common/room.h"

struct element {
    const char *tag, *name;
    uint64_t id; /* a class's own, or that of a field's type */
    bool is_constant, is_array;
    size_t child_count;
};

static enum jfr_outcome read_strings(struct jfr_catalog *catalog, struct jfr_cursor *cursor)
{
    size_t count = jfr_take_count(cursor);
    catalog->strings = calloc(count + 1, sizeof *catalog->strings);
    if (!catalog->strings)
        return JFR_NO_MEMORY;
    while (catalog->string_count < count && !cursor->failed)
        if (!(catalog->strings[catalog->string_count++] = jfr_take_string(cursor)))
            return JFR_NO_MEMORY;
    return JFR_OK;
}

static const char *take_word(const struct jfr_catalog *catalog, struct jfr_cursor *cursor)
{
    uint64_t index = jfr_take_number(cursor);
    if (index < catalog->string_count)
        return catalog->strings[index];
    jfr_refuse(cursor);
    return "";
}

static struct element take_element(const struct jfr_catalog *catalog, struct jfr_cursor *cursor)
{
    struct element element = {.tag = take_word(catalog, cursor), .name = ""};
    for (size_t count = jfr_take_count(cursor); count > 0; count--) {
        const char *key = take_word(catalog, cursor);
        const char *value = take_word(catalog, cursor);
        if (strcmp(key, "name") == 0)
            element.name = value;
        else if (strcmp(key, "id") == 0 || strcmp(key, "class") == 0)
            element.id = strtoull(value, NULL, 10);
        else if (strcmp(key, "constantPool") == 0)
            element.is_constant = strcmp(value, "true") == 0;
        else if (strcmp(key, "dimension") == 0)
            element.is_array = strcmp(value, "0") != 0;
    }
    element.child_count = jfr_take_count(cursor);
    return element;
}

static enum jfr_layout layout_of(const char *type_name)
{
    static const struct {
        const char *name;
        enum jfr_layout layout;
    } primitives[] = {
        {"long", JFR_AS_NUMBER}, {"int", JFR_AS_NUMBER},    {"short", JFR_AS_NUMBER},
        {"char", JFR_AS_NUMBER}, {"byte", JFR_AS_BYTE},     {"boolean", JFR_AS_BYTE},
        {"float", JFR_AS_FLOAT}, {"double", JFR_AS_DOUBLE}, {"java.lang.String", JFR_AS_STRING},
    };
    for (size_t i = 0; i < sizeof primitives / sizeof *primitives; i++)
        if (strcmp(type_name, primitives[i].name) == 0)
            return primitives[i].layout;
    return JFR_AS_RECORD;
}

static bool add_type(struct jfr_catalog *catalog, const struct element *element)
{
    if (!make_room(&catalog->types, &catalog->type_capacity, catalog->type_count + 1,
                   sizeof *catalog->types))
        return false;
    catalog->types[catalog->type_count++] = (struct jfr_class){
        .id = element->id, .name = element->name, .layout = layout_of(element->name)};
    return true;
}

static bool add_field(struct jfr_class *type, const struct element *element)
{
    if (!make_room(&type->fields, &type->field_capacity, type->field_count + 1,
                   sizeof *type->fields))
        return false;
    type->fields[type->field_count++] =
        (struct jfr_member){.name = element->name,
                            .type_id = element->id,
                            .layout = element->is_constant ? JFR_AS_KEY : JFR_AS_RECORD,
                            .is_array = element->is_array};
    return true;
}

static enum jfr_outcome read_tree(struct jfr_catalog *catalog, struct jfr_cursor *cursor, int depth)
{
    if (depth == JFR_DEEPEST_NESTING)
        return JFR_OVER_LIMIT;
    struct element element = take_element(catalog, cursor);
    if (cursor->failed)
        return JFR_MALFORMED;
    if (strcmp(element.tag, "class") == 0 && !add_type(catalog, &element))
        return JFR_NO_MEMORY;
    if (strcmp(element.tag, "field") == 0 && catalog->type_count > 0 &&
        !add_field(&catalog->types[catalog->type_count - 1], &element))
        return JFR_NO_MEMORY;
    enum jfr_outcome outcome = JFR_OK;
    for (size_t i = 0; i < element.child_count && outcome == JFR_OK; i++)
        outcome = read_tree(catalog, cursor, depth + 1);
    return outcome;
}

static int compare_ids(const void *left, const void *right)
{
    const struct jfr_class *a = left;
    const struct jfr_class *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

static enum jfr_outcome link_fields(struct jfr_catalog *catalog)
{
    if (!catalog->types)
        return JFR_OK;
    qsort(catalog->types, catalog->type_count, sizeof *catalog->types, compare_ids);
    for (size_t i = 0; i < catalog->type_count; i++) {
        for (size_t j = 0; j < catalog->types[i].field_count; j++) {
            struct jfr_member *field = &catalog->types[i].fields[j];
            field->type = jfr_class_with_id(catalog, field->type_id);
            if (!field->type)
                return JFR_MALFORMED;
            if (field->layout != JFR_AS_KEY)
                field->layout = field->type->layout;
        }
    }
    return JFR_OK;
}

enum jfr_outcome jfr_catalog_read(struct jfr_catalog *catalog, struct jfr_cursor *cursor)
{
    if (jfr_left(cursor) > JFR_LARGEST_METADATA)
        return JFR_OVER_LIMIT;
    for (int i = 0; i < 3; i++) /* its time, its duration and its id */
        jfr_take_number(cursor);
    enum jfr_outcome outcome = read_strings(catalog, cursor);
    if (outcome == JFR_OK)
        outcome = read_tree(catalog, cursor, 0);
    return outcome == JFR_OK ? link_fields(catalog) : outcome;
}

void jfr_catalog_clear(struct jfr_catalog *catalog)
{
    for (size_t i = 0; i < catalog->string_count; i++)
        free(catalog->strings[i]);
    for (size_t i = 0; i < catalog->type_count; i++) {
        free(catalog->types[i].fields);
        jfr_clear_constants(&catalog->types[i].constants);
    }
    free(catalog->strings);
    free(catalog->types);
    *catalog = (struct jfr_catalog){0};
}

struct jfr_class *jfr_class_with_id(const struct jfr_catalog *catalog, uint64_t id)
{
    if (!catalog->types)
        return NULL;
    return bsearch(&(struct jfr_class){.id = id}, catalog->types, catalog->type_count,
                   sizeof *catalog->types, compare_ids);
}

const struct jfr_class *jfr_class_named(const struct jfr_catalog *catalog, const char *name)
{
    for (size_t i = 0; i < catalog->type_count; i++)
        if (strcmp(catalog->types[i].name, name) == 0)
            return &catalog->types[i];
    return NULL;
}

size_t jfr_field_index(const struct jfr_class *type, const char *name)
{
    for (size_t i = 0; type && i < type->field_count && i < JFR_KEPT_FIELDS; i++)
        if (*type->fields[i].name == *name && strcmp(type->fields[i].name, name) == 0)
            return i;
    return JFR_NO_FIELD;
}
