/* The JDK's own classes, fields and methods, found by name in the JVM's metadata. JNI would load
 * and initialize them, which for some starts threads. It needs JDK 21 or later. */
#ifndef SF_HOTSPOT_MEMBERS_H
#define SF_HOTSPOT_MEMBERS_H

#include "hotspot/layout.h"

/* A class of the boot loader's, which is never unloaded. All but the name begins as 0. */
typedef struct {
    const char *name;
    _Atomic uintptr_t address;
    _Atomic uintptr_t searched; /* the newest class at the last search that failed */
} sf_class;

typedef struct {
    sf_class *class;
    const char *name;
    _Atomic uint32_t offset;
} sf_member;

/* 0 while it is not loaded. */
uintptr_t sf_class_find(sf_reader *reader, sf_class *class);

/* The Method* of its first method with this name, or 0. */
uintptr_t sf_class_method(sf_reader *reader, sf_class *class, const char *name);

bool sf_is_instance(sf_reader *reader, uintptr_t object, sf_class *class);

/* The address of a field of `object`, or 0 unless that is of the field's class. */
uintptr_t sf_field_of(sf_reader *reader, uintptr_t object, sf_member *field);

/* The object in such a field, or in a static one. 0 if there is none. */
uintptr_t sf_object_in(sf_reader *reader, uintptr_t object, sf_member *field);
uintptr_t sf_static_object(sf_reader *reader, sf_member *field);

/* 0 if there is no such field. */
int64_t sf_number_in(sf_reader *reader, uintptr_t object, sf_member *field, unsigned width);

#endif
