/* Look-ups in the tables that libjvm.so exports for debuggers. Start-up only: not signal-safe. */
#ifndef SF_HOTSPOT_VMSTRUCTS_H
#define SF_HOTSPOT_VMSTRUCTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *entries;
    uint64_t stride, name;
} sf_vm_table;

typedef struct {
    sf_vm_table fields, types, constants;
    uint64_t field_name, field_type, field_is_static, field_offset, field_address;
    uint64_t type_size, constant_value;
} sf_vmstructs;

typedef struct {
    uint64_t location; /* an offset, or the address of a static field */
    const char *type;  /* may be NULL */
} sf_vm_field;

/* `libjvm` is a dlopen handle. Returns the name of a symbol that it lacks, or NULL. */
const char *sf_vmstructs_open(sf_vmstructs *tables, void *libjvm);

/* `names` is "Class::field", or several of those between spaces; the first that exists counts. */
bool sf_vmstructs_field(const sf_vmstructs *tables, const char *names, sf_vm_field *field);

/* 0 if the type is not listed. */
uint64_t sf_vmstructs_size(const sf_vmstructs *tables, const char *type);

bool sf_vmstructs_constant(const sf_vmstructs *tables, const char *name, int32_t *value);

#endif
