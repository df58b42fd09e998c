/* A row says what to look up in the JVM's tables, and where to put it. Start-up only. */
#ifndef SF_HOTSPOT_ROWS_H
#define SF_HOTSPOT_ROWS_H

#include "hotspot/layout.h"

typedef enum { OFFSET, FIELD, STATIC, SIZE, CONSTANT } row_kind;

typedef struct {
    row_kind kind;
    bool optional;
    void *to;
    const char *names; /* fields move and change names, so the newest name comes first */
} row;

static inline bool load_field(const sf_vmstructs *tables, const char *names, sf_field *to)
{
    sf_vm_field field;
    *to = (sf_field){SF_ABSENT, 0};
    if (!sf_vmstructs_field(tables, names, &field) || !field.type)
        return false;
    uint64_t width = sf_vmstructs_size(tables, field.type);
    *to = (sf_field){(int16_t)field.location, (uint16_t)width};
    return width > 0 && width <= SF_WORD;
}

static inline bool load_row(const sf_vmstructs *tables, const row *r)
{
    if (r->kind == CONSTANT)
        return sf_vmstructs_constant(tables, r->names, r->to);
    if (r->kind == FIELD)
        return load_field(tables, r->names, r->to);
    if (r->kind == SIZE) {
        *(int16_t *)r->to = (int16_t)sf_vmstructs_size(tables, r->names);
        return *(int16_t *)r->to > 0;
    }
    sf_vm_field field = {0};
    bool found = sf_vmstructs_field(tables, r->names, &field);
    if (r->kind == STATIC)
        *(uintptr_t *)r->to = field.location;
    else
        *(int16_t *)r->to = (int16_t)(found ? (int)field.location : SF_ABSENT);
    return found;
}

#endif
