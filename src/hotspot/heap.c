#include "hotspot/heap.h"

#include "hotspot/collector.h"
#include "hotspot/flags.h"

sf_heap_layout sf_heap;

/* The jfieldID of an instance field is its offset above two tag bits. A debug build sets the lower
 * of them, and mixes in a hash. */
int32_t sf_field_in_class(JNIEnv *env, jclass class, const char *name, const char *type)
{
    jfieldID id = class ? (*env)->GetFieldID(env, class, name, type) : NULL;
    (*env)->ExceptionClear(env);
    return id && (uintptr_t)id % 2 == 0 ? (int32_t)((uintptr_t)id >> 2) : SF_ABSENT;
}

int32_t sf_java_field(JNIEnv *env, const char *class_name, const char *name, const char *type)
{
    jclass class = (*env)->FindClass(env, class_name);
    int32_t offset = sf_field_in_class(env, class, name, type);
    (*env)->DeleteLocalRef(env, class);
    return offset;
}

void sf_heap_locate(JNIEnv *env, int jdk)
{
    sf_collector_locate(jdk);
    sf_heap.narrow = sf_flag_is_on("UseCompressedOops", false);
    sf_heap.header = sf_flag_is_on("UseCompactObjectHeaders", false)      ? SF_CLASS_IN_MARK
                     : sf_flag_is_on("UseCompressedClassPointers", false) ? SF_CLASS_NARROW
                                                                          : SF_CLASS_POINTER;
    int length = (int)(2 * SF_WORD - sf_heap.header * sizeof(uint32_t));
    int end = length + (int)sizeof(uint32_t);
    sf_heap.array_length = (int16_t)length;
    sf_heap.array_bytes = (int16_t)(jdk >= 23 ? end : end + end % SF_WORD); /* JDK-8139457 */
    sf_heap.string_value = sf_java_field(env, "java/lang/String", "value", jdk < 9 ? "[C" : "[B");
    sf_heap.string_coder =
        jdk < 9 ? SF_ABSENT : sf_java_field(env, "java/lang/String", "coder", "B");
}

static unsigned reference_size(void)
{
    return sf_heap.narrow ? sizeof(uint32_t) : SF_WORD;
}

uintptr_t sf_heap_reference(sf_reader *reader, uintptr_t field)
{
    uintptr_t value = sf_read(reader, field, reference_size());
    if (sf_heap.narrow && value)
        value = sf_word_at(sf_vm.narrow_oop.base) + (value << sf_int_at(sf_vm.narrow_oop.shift));
    return sf_collector_follow(reader, value);
}

uintptr_t sf_heap_handle(sf_reader *reader, uintptr_t field)
{
    uintptr_t slot = sf_read_word(reader, field);
    return slot ? sf_collector_follow(reader, sf_read_word(reader, slot)) : 0;
}

uint64_t sf_heap_length(sf_reader *reader, uintptr_t array)
{
    return sf_read(reader, array + sf_heap.array_length, sizeof(uint32_t));
}

static uintptr_t element_at(uintptr_t array, uint64_t index)
{
    uintptr_t first = (uintptr_t)sf_heap.array_bytes + sf_heap.array_bytes % reference_size();
    return array + first + index * reference_size();
}

uintptr_t sf_heap_element(sf_reader *reader, uintptr_t array, uint64_t index)
{
    return index < sf_heap_length(reader, array)
               ? sf_heap_reference(reader, element_at(array, index))
               : 0;
}

/* Generational ZGC keeps colours in the low bits, even of a null. */
uint64_t sf_heap_skip_nulls(sf_reader *reader, uintptr_t array, uint64_t index, uint64_t end)
{
    enum { COLOURS = 0xffff };
    uint64_t bits = sf_heap.narrow ? UINT64_MAX : ~(uint64_t)COLOURS;
    unsigned size = reference_size();
    uint32_t faults = reader->faults;
    for (; index < end && reader->faults == faults; index++) {
        uintptr_t at = element_at(array, index);
        if (at % SF_WORD == 0)
            index += sf_read_past_clear(reader, at, (end - index) * size, bits) / size;
        if (index < end && sf_read(reader, element_at(array, index), size) & bits)
            return index;
    }
    return end;
}

uintptr_t sf_heap_class_of(sf_reader *reader, uintptr_t object)
{
    enum { CLASS_BITS_IN_MARK = 22 };
    if (sf_heap.header == SF_CLASS_POINTER)
        return sf_read_word(reader, object + SF_WORD);
    uintptr_t narrow = sf_heap.header == SF_CLASS_IN_MARK
                           ? sf_read_word(reader, object) >> (64 - CLASS_BITS_IN_MARK)
                           : sf_read(reader, object + SF_WORD, sizeof(uint32_t));
    return sf_word_at(sf_vm.narrow_class.base) + (narrow << sf_int_at(sf_vm.narrow_class.shift));
}

bool sf_heap_is_a(sf_reader *reader, uintptr_t object, const char *class_name)
{
    return sf_class_is_named(reader, sf_heap_class_of(reader, object), class_name);
}

/* Returns how many bytes it took, or 0 if they do not fit. */
static size_t put_character(char *text, size_t room, unsigned code)
{
    static const uint8_t lead[] = {0, 0, 0xc0, 0xe0};
    size_t length = code >= 0x800 ? 3 : code >= 0x80 || code == 0 ? 2 : 1;
    if (length > room)
        return 0;
    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        text[i] = (char)(0x80 | (code & 0x3f));
    text[0] = (char)(lead[length] | code);
    return length;
}

bool sf_heap_copy_string(sf_reader *reader, uintptr_t string, char *text, size_t size)
{
    bool has_chars = sf_heap.string_coder == SF_ABSENT;
    uintptr_t array = sf_heap_reference(reader, string + (uintptr_t)sf_heap.string_value);
    if (!sf_heap_is_a(reader, string, "java/lang/String") ||
        !sf_heap_is_a(reader, array, has_chars ? "[C" : "[B"))
        return false;
    bool is_wide = has_chars || sf_read(reader, string + (uintptr_t)sf_heap.string_coder, 1);
    size_t bytes = sf_heap_length(reader, array) << has_chars;
    size_t used = 0;
    for (size_t at = 0, taken = 1; at < bytes && taken; at += 1U + is_wide, used += taken) {
        uint64_t code = sf_read(reader, array + sf_heap.array_bytes + at, 1U + is_wide);
        taken = put_character(text + used, size - 1 - used, (unsigned)code);
    }
    text[used] = '\0';
    return true;
}
