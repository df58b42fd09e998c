#include "hotspot/vmstructs.h"

#include <dlfcn.h>
#include <string.h>

const char *sf_vmstructs_open(sf_vmstructs *tables, void *libjvm)
{
    const struct {
        const char *symbol;
        void *to;
    } words[] = {
        {"gHotSpotVMStructs", &tables->fields.entries},
        {"gHotSpotVMStructEntryArrayStride", &tables->fields.stride},
        {"gHotSpotVMStructEntryTypeNameOffset", &tables->fields.name},
        {"gHotSpotVMStructEntryFieldNameOffset", &tables->field_name},
        {"gHotSpotVMStructEntryTypeStringOffset", &tables->field_type},
        {"gHotSpotVMStructEntryIsStaticOffset", &tables->field_is_static},
        {"gHotSpotVMStructEntryOffsetOffset", &tables->field_offset},
        {"gHotSpotVMStructEntryAddressOffset", &tables->field_address},
        {"gHotSpotVMTypes", &tables->types.entries},
        {"gHotSpotVMTypeEntryArrayStride", &tables->types.stride},
        {"gHotSpotVMTypeEntryTypeNameOffset", &tables->types.name},
        {"gHotSpotVMTypeEntrySizeOffset", &tables->type_size},
        {"gHotSpotVMIntConstants", &tables->constants.entries},
        {"gHotSpotVMIntConstantEntryArrayStride", &tables->constants.stride},
        {"gHotSpotVMIntConstantEntryNameOffset", &tables->constants.name},
        {"gHotSpotVMIntConstantEntryValueOffset", &tables->constant_value},
    };
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        const void *word = dlsym(libjvm, words[i].symbol);
        if (!word)
            return words[i].symbol;
        memcpy(words[i].to, word, sizeof(uint64_t));
    }
    return NULL;
}

static const char *text_at(const char *entry, uint64_t offset)
{
    return *(const char *const *)(entry + offset);
}

static bool text_is(const char *text, const char *name, size_t length)
{
    return text[0] == name[0] && strncmp(text, name, length) == 0 && text[length] == '\0';
}

/* The first entry from `entry` on that has this name. A null name ends the table. */
static const char *find(const sf_vm_table *table, const char *entry, const char *name,
                        size_t length)
{
    for (; text_at(entry, table->name); entry += table->stride)
        if (text_is(text_at(entry, table->name), name, length))
            return entry;
    return NULL;
}

static const char *find_field(const sf_vmstructs *tables, const char *name, size_t length)
{
    const sf_vm_table *table = &tables->fields;
    size_t before_index = strcspn(name, "[ "); /* an index has colons of its own */
    const char *field = (const char *)memrchr(name, ':', before_index) + 1;
    size_t class_length = (size_t)(field - name) - strlen("::");
    const char *entry = find(table, table->entries, name, class_length);
    while (entry &&
           !text_is(text_at(entry, tables->field_name), field, (size_t)(name + length - field)))
        entry = find(table, entry + table->stride, name, class_length);
    return entry;
}

bool sf_vmstructs_field(const sf_vmstructs *tables, const char *names, sf_vm_field *field)
{
    while (*names) {
        size_t length = strcspn(names, " ");
        const char *entry = find_field(tables, names, length);
        if (entry) {
            bool is_static = *(const int32_t *)(entry + tables->field_is_static);
            uint64_t column = is_static ? tables->field_address : tables->field_offset;
            *field = (sf_vm_field){*(const uint64_t *)(entry + column),
                                   text_at(entry, tables->field_type)};
            return true;
        }
        names += length + (names[length] == ' ');
    }
    return false;
}

uint64_t sf_vmstructs_size(const sf_vmstructs *tables, const char *type)
{
    const char *entry = find(&tables->types, tables->types.entries, type, strlen(type));
    return entry ? *(const uint64_t *)(entry + tables->type_size) : 0;
}

bool sf_vmstructs_constant(const sf_vmstructs *tables, const char *name, int32_t *value)
{
    const char *entry = find(&tables->constants, tables->constants.entries, name, strlen(name));
    if (entry)
        *value = *(const int32_t *)(entry + tables->constant_value);
    return entry != NULL;
}
