#include "hotspot/method.h"

#include "hotspot/numbers.h"

static bool can_be_metadata(uintptr_t address)
{
    return address != 0 && address % SF_WORD == 0 && address >> SF_ADDRESS_BITS == 0;
}

/* Gives 0 in place of anything that cannot point to metadata, which fails the next read. */
static uintptr_t follow(sf_reader *reader, uintptr_t from, int offset)
{
    uintptr_t to = can_be_metadata(from) ? sf_read_word(reader, from + offset) : 0;
    return can_be_metadata(to) ? to : 0;
}

SF_OWN_FRAME bool sf_method_open(sf_reader *reader, uintptr_t address, sf_method *method)
{
    uint32_t faults = reader->faults;
    uintptr_t constant_part = follow(reader, address, sf_vm.method.constant_part);
    method->address = address;
    method->constant_part = constant_part;
    method->pool = follow(reader, constant_part, sf_vm.const_method.pool);
    method->holder = follow(reader, method->pool, sf_vm.pool.holder);
    if (!method->holder)
        return false;
    method->code = (sf_range){constant_part + sf_vm.const_method.size,
                              sf_read_u2(reader, constant_part + sf_vm.const_method.code_size)};
    method->number = sf_read_u2(reader, constant_part + sf_vm.const_method.number);
    return reader->faults == faults;
}

bool sf_method_is_native(sf_reader *reader, const sf_method *method)
{
    enum { ACC_NATIVE = 0x100 };
    return sf_read_field(reader, method->address, sf_vm.method.access_flags) & ACC_NATIVE;
}

/* The class has an array: its length, then an id for each method number. */
static uintptr_t id_by_number(sf_reader *reader, uintptr_t holder, uint16_t number)
{
    uintptr_t ids = follow(reader, holder, sf_vm.klass.method_ids);
    if (!ids || sf_read_word(reader, ids) <= number)
        return 0;
    return sf_read_word(reader, ids + (number + 1UL) * SF_WORD);
}

/* Redefinition renumbers a changed method, and hands its number and id to the new version. The old
 * version may get an id under its new number too, but that dies with it. */
uintptr_t sf_method_id(sf_reader *reader, const sf_method *method)
{
    uint16_t original = sf_read_u2(reader, method->constant_part + sf_vm.assumed.original_number);
    uintptr_t id = id_by_number(reader, method->holder, original);
    return id || original == method->number ? id
                                            : id_by_number(reader, method->holder, method->number);
}

static sf_range symbol_text(sf_reader *reader, uintptr_t symbol)
{
    if (!symbol)
        return (sf_range){0};
    return (sf_range){symbol + sf_vm.symbol.body, sf_read_u2(reader, symbol + sf_vm.symbol.length)};
}

/* `index_field` holds the index of the constant. Index 0 means none. */
static sf_range pool_text(sf_reader *reader, const sf_method *method, uintptr_t index_field)
{
    int index = sf_read_u2(reader, index_field);
    uintptr_t symbol = index ? follow(reader, method->pool, sf_vm.pool.size + index * SF_WORD) : 0;
    return symbol_text(reader, symbol);
}

bool sf_method_find_names(sf_reader *reader, const sf_method *method, sf_method_names *names)
{
    uintptr_t part = method->constant_part;
    names->class_name = symbol_text(reader, follow(reader, method->holder, sf_vm.klass.name));
    names->name = pool_text(reader, method, part + sf_vm.const_method.name);
    names->signature = pool_text(reader, method, part + sf_vm.const_method.signature);
    return names->class_name.size > 0 && names->name.size > 0 && names->signature.size > 0 &&
           sf_read(reader, names->signature.begin, 1) == '(';
}

uint32_t sf_method_stamp(sf_reader *reader, const sf_method *method, const sf_method_names *names)
{
    uint64_t hash = method->code.size;
    hash = sf_read_hash(reader, names->class_name.begin, names->class_name.size, hash);
    hash = sf_read_hash(reader, names->name.begin, names->name.size, hash);
    return (uint32_t)sf_read_hash(reader, names->signature.begin, names->signature.size, hash);
}

sf_range sf_method_source_file(sf_reader *reader, const sf_method *method)
{
    bool in_pool = sf_vm.pool.source_file != SF_ABSENT;
    return pool_text(reader, method,
                     in_pool ? method->pool + sf_vm.pool.source_file
                             : method->holder + sf_vm.klass.source_file);
}

typedef struct {
    uint32_t bci, line;
} line_entry;

/* A byte holds the steps of bci and line in five bits and three, or announces two numbers. */
static bool take_line_entry(sf_cursor *table, line_entry *entry)
{
    enum { END = 0, LONG_FORM = 0xff };
    uint32_t byte = (uint32_t)sf_cursor_take(table, 1);
    entry->bci += byte == LONG_FORM ? (uint32_t)sf_take_signed_number(table) : byte >> 3;
    entry->line += byte == LONG_FORM ? (uint32_t)sf_take_signed_number(table) : byte & 7;
    return byte != END && !table->failed && entry->line <= UINT16_MAX; /* as in a class file */
}

int32_t sf_method_line(sf_reader *reader, const sf_method *method, uint32_t bci)
{
    enum { HAS_LINE_TABLE = 1, MAX_TABLE_BYTES = 1 << 20 };
    if (!(sf_read_field(reader, method->constant_part, sf_vm.const_method.flags) & HAS_LINE_TABLE))
        return -1;
    uintptr_t after_code = method->code.begin + method->code.size;
    sf_cursor table = {reader, after_code, after_code + MAX_TABLE_BYTES, false};
    line_entry best = {0, (uint32_t)-1};
    for (line_entry entry = {0}; take_line_entry(&table, &entry);) { /* in no order */
        if (entry.bci == bci)
            return (int32_t)entry.line;
        if (entry.bci < bci && entry.bci >= best.bci)
            best = entry;
    }
    return (int32_t)best.line;
}
