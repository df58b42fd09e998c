/* Java objects. A collector may move one at any moment, and leave anything in its place, so what is
 * read here counts only once it is checked. */
#ifndef SF_HOTSPOT_HEAP_H
#define SF_HOTSPOT_HEAP_H

#include "hotspot/layout.h"

#include <jni.h>

typedef struct {
    bool narrow; /* how references are stored */
    enum { SF_CLASS_POINTER, SF_CLASS_NARROW, SF_CLASS_IN_MARK } header;
    int16_t array_length, array_bytes;
    int32_t string_value, string_coder;
} sf_heap_layout;

extern __attribute__((visibility("hidden"))) sf_heap_layout sf_heap;

/* None is signal-safe. The last two give SF_ABSENT if there is no such field. */
void sf_heap_locate(JNIEnv *env, int jdk);
int32_t sf_java_field(JNIEnv *env, const char *class_name, const char *name, const char *type);
int32_t sf_field_in_class(JNIEnv *env, jclass class, const char *name, const char *type);

/* The object that a field of another refers to, an OopHandle at `field`, or an array; or 0. */
uintptr_t sf_heap_reference(sf_reader *reader, uintptr_t field);
uintptr_t sf_heap_handle(sf_reader *reader, uintptr_t field);
uintptr_t sf_heap_element(sf_reader *reader, uintptr_t array, uint64_t index);

/* The first index from `index` on whose element is not null, or else `end`. */
uint64_t sf_heap_skip_nulls(sf_reader *reader, uintptr_t array, uint64_t index, uint64_t end);

uint64_t sf_heap_length(sf_reader *reader, uintptr_t array);
uintptr_t sf_heap_class_of(sf_reader *reader, uintptr_t object);

/* `class_name` has '/' between packages. */
bool sf_heap_is_a(sf_reader *reader, uintptr_t object, const char *class_name);

/* Copies as many characters as fit with a NUL, in modified UTF-8. False if it is no String. */
bool sf_heap_copy_string(sf_reader *reader, uintptr_t string, char *text, size_t size);

#endif
