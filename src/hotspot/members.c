#include "hotspot/members.h"

#include "hotspot/heap.h"
#include "hotspot/method.h"
#include "hotspot/numbers.h"

/* The list has the newest class first. Redefinition adds a short-lived one of the same name. */
SF_RARE uintptr_t sf_class_find(sf_reader *reader, sf_class *class)
{
    enum { MAX_CLASSES = 1 << 17 };
    if (class->address)
        return class->address;
    uintptr_t loader = sf_read_word(reader, sf_word_at(sf_vm.klass.object) + sf_vm.klass.loader);
    uintptr_t newest = sf_read_word(reader, loader + sf_vm.klass.in_loader);
    uintptr_t found = 0;
    uintptr_t searched = class->searched;
    uintptr_t at = newest;
    for (int i = 0; at && at != searched && i < MAX_CLASSES; i++) {
        found = sf_class_is_named(reader, at, class->name) ? at : found;
        at = sf_read_word(reader, at + sf_vm.klass.next);
    }
    if (found)
        class->address = found;
    else
        class->searched = newest;
    return found;
}

uintptr_t sf_class_method(sf_reader *reader, sf_class *class, const char *name)
{
    uintptr_t methods = sf_read_word(reader, sf_class_find(reader, class) + sf_vm.klass.methods);
    for (int32_t i = 0, count = sf_read_int(reader, methods); i < count; i++) {
        uintptr_t address = sf_read_word(reader, methods + (i + 1UL) * SF_WORD);
        sf_method method;
        sf_method_names names;
        if (sf_method_open(reader, address, &method) &&
            sf_method_find_names(reader, &method, &names) &&
            sf_symbol_is(reader, names.name.begin - sf_vm.symbol.body, name))
            return address;
    }
    return 0;
}

bool sf_is_instance(sf_reader *reader, uintptr_t object, sf_class *class)
{
    enum { MAX_SUPERCLASSES = 16 };
    uintptr_t at = object ? sf_heap_class_of(reader, object) : 0;
    uintptr_t wanted = at ? sf_class_find(reader, class) : 0;
    for (int i = 0; wanted && at && at != wanted && i < MAX_SUPERCLASSES; i++)
        at = sf_read_word(reader, at + sf_vm.klass.super);
    return wanted && at == wanted;
}

/* A class's fields are a stream of numbers: two counts, and for each field its name, type, offset,
 * access flags and further flags. Three of the last each announce one more number. */
SF_RARE static uint32_t find_offset(sf_reader *reader, uintptr_t class, const char *name)
{
    enum { ANNOUNCING = 1 << 0 | 1 << 2 | 1 << 4 };
    uintptr_t pool = sf_read_word(reader, class + sf_vm.klass.pool) + sf_vm.pool.size;
    uintptr_t array = sf_read_word(reader, class + sf_vm.klass.fields);
    uintptr_t first = array + sizeof(int32_t);
    sf_cursor stream = {reader, first, first + (uint32_t)sf_read_int(reader, array), false};
    uint32_t declared = sf_take_number(&stream);
    sf_take_number(&stream);
    for (uint32_t i = 0; i < declared && !stream.failed; i++) {
        enum { NAME, TYPE, OFFSET, ACCESS, FLAGS, NUMBERS };
        uint32_t field[NUMBERS];
        for (int j = 0; j < NUMBERS; j++)
            field[j] = sf_take_number(&stream);
        if (sf_symbol_is(reader, sf_read_word(reader, pool + field[NAME] * 1UL * SF_WORD), name))
            return stream.failed ? 0 : field[OFFSET];
        for (uint32_t more = field[FLAGS] & ANNOUNCING; more; more &= more - 1)
            sf_take_number(&stream);
    }
    return 0;
}

static uintptr_t field_in(sf_reader *reader, uintptr_t holder, sf_member *field)
{
    uint32_t offset = field->offset;
    if (!offset && (offset = find_offset(reader, field->class->address, field->name)))
        field->offset = offset;
    return offset ? holder + offset : 0;
}

uintptr_t sf_field_of(sf_reader *reader, uintptr_t object, sf_member *field)
{
    return sf_is_instance(reader, object, field->class) ? field_in(reader, object, field) : 0;
}

uintptr_t sf_object_in(sf_reader *reader, uintptr_t object, sf_member *field)
{
    uintptr_t address = sf_field_of(reader, object, field);
    return address ? sf_heap_reference(reader, address) : 0;
}

uintptr_t sf_static_object(sf_reader *reader, sf_member *field)
{
    uintptr_t class = sf_class_find(reader, field->class);
    uintptr_t mirror = class ? sf_heap_handle(reader, class + sf_vm.klass.mirror) : 0;
    uintptr_t address = mirror ? field_in(reader, mirror, field) : 0;
    return address ? sf_heap_reference(reader, address) : 0;
}

int64_t sf_number_in(sf_reader *reader, uintptr_t object, sf_member *field, unsigned width)
{
    uintptr_t address = sf_field_of(reader, object, field);
    return address ? sf_sign_extend(sf_read(reader, address, width), width) : 0;
}
