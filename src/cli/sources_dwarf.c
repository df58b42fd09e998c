/* An address leads to a unit, and then to a function in it, through sorted tables of ranges.
 * libdw's own lookup needs .debug_aranges, which Clang leaves out, and reads the whole unit each
 * time. */
#include "cli/sources_dwarf.h"

#include <dwarf.h>
#include <stdlib.h>

#include "common/room.h"

struct table {
    struct range {
        Dwarf_Addr start, end;
        Dwarf_Die entry;
        size_t owner; /* of a unit's range: the unit's number */
    } *ranges;
    size_t count, capacity;
    bool is_filled, is_out_of_memory;
};

struct source_index {
    struct table units;
    struct table *functions; /* for each unit, filled when it is first needed */
    size_t unit_count;
    struct source_place *places;
    size_t place_capacity;
};

/* A linker leaves the functions that it has discarded at address 0 or 1. */
static void add_ranges(struct table *table, Dwarf_Die *entry, size_t owner)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;) {
        if (start <= 1 || start >= end)
            continue;
        if (make_room(&table->ranges, &table->capacity, table->count + 1, sizeof *table->ranges))
            table->ranges[table->count++] = (struct range){start, end, *entry, owner};
        else
            table->is_out_of_memory = true;
    }
}

static int compare_ranges(const void *left, const void *right)
{
    const struct range *a = left;
    const struct range *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static void finish(struct table *table)
{
    if (table->count)
        qsort(table->ranges, table->count, sizeof *table->ranges, compare_ranges);
    table->is_filled = true;
}

static int compare_address(const void *key, const void *member)
{
    const struct range *range = member;
    uint64_t address = *(const uint64_t *)key;
    return (address >= range->end) - (address < range->start);
}

static struct range *range_at(const struct table *table, uint64_t address)
{
    return table->count ? bsearch(&address, table->ranges, table->count, sizeof *table->ranges,
                                  compare_address)
                        : NULL;
}

struct source_index *source_index_new(Dwarf *dwarf)
{
    struct source_index *index = calloc(1, sizeof *index);
    if (!index)
        return NULL;
    Dwarf_Die entry;
    size_t count = 0;
    for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &entry, NULL) == 0;)
        add_ranges(&index->units, &entry, count++);
    finish(&index->units);
    index->functions = calloc(count + 1, sizeof *index->functions);
    index->unit_count = index->functions ? count : 0;
    if (index->functions && !index->units.is_out_of_memory)
        return index;
    source_index_free(index);
    return NULL;
}

void source_index_free(struct source_index *index)
{
    if (!index)
        return;
    for (size_t i = 0; i < index->unit_count; i++)
        free(index->functions[i].ranges);
    free(index->functions);
    free(index->units.ranges);
    free(index->places);
    free(index);
}

static int add_function(Dwarf_Die *function, void *table)
{
    add_ranges(table, function, 0);
    return DWARF_CB_OK;
}

static const char *text_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static bool number_of(Dwarf_Die *entry, unsigned name, Dwarf_Word *number)
{
    Dwarf_Attribute attribute;
    return dwarf_formudata(dwarf_attr(entry, name, &attribute), number) == 0;
}

static const char *name_of(Dwarf_Die *function)
{
    const char *name = text_of(function, DW_AT_linkage_name);
    name = name ? name : text_of(function, DW_AT_MIPS_linkage_name);
    return name ? name : text_of(function, DW_AT_name);
}

/* Moves `scope` to the next inlined call at `address`, through any blocks on the way. */
static bool enter_inlined_call(Dwarf_Die *scope, uint64_t address)
{
    for (int status = dwarf_child(scope, scope); status == 0;) {
        if (dwarf_haspc(scope, address) <= 0)
            status = dwarf_siblingof(scope, scope);
        else if (dwarf_tag(scope) == DW_TAG_inlined_subroutine)
            return true;
        else
            status = dwarf_child(scope, scope);
    }
    return false;
}

static void place_at_call(struct source_place *place, Dwarf_Die *unit, Dwarf_Die *call)
{
    Dwarf_Files *files;
    Dwarf_Word file, line;
    if (number_of(call, DW_AT_call_file, &file) && dwarf_getsrcfiles(unit, &files, NULL) == 0)
        place->file = dwarf_filesrc(files, file, NULL, NULL);
    if (number_of(call, DW_AT_call_line, &line))
        place->line = (uint32_t)line;
}

static void place_at_address(struct source_place *place, Dwarf_Die *unit, uint64_t address)
{
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    int line;
    if (row && dwarf_lineno(row, &line) == 0) {
        place->file = dwarf_linesrc(row, NULL, NULL);
        place->line = (uint32_t)line;
    }
}

static bool list_places(struct source_index *index, Dwarf_Die *unit, Dwarf_Die scope,
                        uint64_t address, size_t *count)
{
    const char *folder = text_of(unit, DW_AT_comp_dir);
    for (bool has_callee = true; has_callee;) {
        if (!make_room(&index->places, &index->place_capacity, *count + 1, sizeof *index->places))
            return false;
        struct source_place *place = &index->places[(*count)++];
        *place = (struct source_place){.function = name_of(&scope), .folder = ""};
        has_callee = enter_inlined_call(&scope, address);
        if (has_callee)
            place_at_call(place, unit, &scope);
        else
            place_at_address(place, unit, address);
        if (place->file && place->file[0] != '/' && folder && folder[0] == '/')
            place->folder = folder;
    }
    return true;
}

bool source_index_find(struct source_index *index, uint64_t address,
                       const struct source_place **places, size_t *count)
{
    *count = 0;
    struct range *unit = range_at(&index->units, address);
    if (!unit)
        return true;
    struct table *functions = &index->functions[unit->owner];
    if (!functions->is_filled) {
        dwarf_getfuncs(&unit->entry, add_function, functions, 0);
        finish(functions);
    }
    const struct range *function = range_at(functions, address);
    bool ok = !function || list_places(index, &unit->entry, function->entry, address, count);
    *places = index->places;
    return ok && !functions->is_out_of_memory;
}
