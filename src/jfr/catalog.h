/* The types that one chunk's metadata declares, and the constants of each. */
#ifndef SUREFOOT_JFR_CATALOG_H
#define SUREFOOT_JFR_CATALOG_H

#include "jfr/constants.h"
#include "jfr/decode.h"

enum jfr_outcome { JFR_OK, JFR_MALFORMED, JFR_OVER_LIMIT, JFR_NO_MEMORY };

enum {
    JFR_LARGEST_METADATA = 16 << 20,
    JFR_DEEPEST_NESTING = 16, /* of the metadata's elements, and of records within records */
    JFR_KEPT_FIELDS = 32,     /* a record's later fields are only skipped */
    JFR_NO_FIELD = JFR_KEPT_FIELDS,
};

enum jfr_layout {
    JFR_AS_NUMBER,
    JFR_AS_KEY, /* of a constant */
    JFR_AS_BYTE,
    JFR_AS_FLOAT,
    JFR_AS_DOUBLE,
    JFR_AS_STRING,
    JFR_AS_RECORD,
};

struct jfr_member {
    const char *name;
    uint64_t type_id;
    const struct jfr_class *type;
    enum jfr_layout layout;
    bool is_array;
};

struct jfr_class {
    uint64_t id;
    const char *name;
    enum jfr_layout layout;
    struct jfr_member *fields;
    size_t field_count, field_capacity;
    struct jfr_constants constants;
};

struct jfr_catalog {
    char **strings;
    size_t string_count;
    struct jfr_class *types; /* by id */
    size_t type_count, type_capacity;
};

/* Reads the body of a metadata event into a zeroed catalog, which must be cleared in any case. */
enum jfr_outcome jfr_catalog_read(struct jfr_catalog *catalog, struct jfr_cursor *cursor);
void jfr_catalog_clear(struct jfr_catalog *catalog);

/* NULL if there is none. */
struct jfr_class *jfr_class_with_id(const struct jfr_catalog *catalog, uint64_t id);
const struct jfr_class *jfr_class_named(const struct jfr_catalog *catalog, const char *name);

/* JFR_NO_FIELD if there is none, or `type` is NULL. */
size_t jfr_field_index(const struct jfr_class *type, const char *name);

#endif
