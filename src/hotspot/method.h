/* Java methods: their code, names, lines and jmethodIDs. A Method* may be garbage or freed. */
#ifndef SF_HOTSPOT_METHOD_H
#define SF_HOTSPOT_METHOD_H

#include "hotspot/layout.h"

typedef struct {
    uintptr_t address, constant_part, pool, holder;
    sf_range code;
    uint16_t number; /* within its class */
} sf_method;

/* Follows the method to its class. Returns false if that fails. */
bool sf_method_open(sf_reader *reader, uintptr_t address, sf_method *method);

bool sf_method_is_native(sf_reader *reader, const sf_method *method);

/* 0 if the JVM has made none. */
uintptr_t sf_method_id(sf_reader *reader, const sf_method *method);

/* Where the bytes of each name are. */
typedef struct {
    sf_range class_name, name, signature;
} sf_method_names;

/* Returns false if they are not the names of a method. */
bool sf_method_find_names(sf_reader *reader, const sf_method *method, sf_method_names *names);

/* A hash of the names, which tells this method from another that gets its address later. */
uint32_t sf_method_stamp(sf_reader *reader, const sf_method *method, const sf_method_names *names);

/* Empty if the class names none. */
sf_range sf_method_source_file(sf_reader *reader, const sf_method *method);

/* -1 if unknown. */
int32_t sf_method_line(sf_reader *reader, const sf_method *method, uint32_t bci);

#endif
