/* The loaded library that holds an address.
 *
 * The dynamic loader's own list and the library's mapped headers are read when a pc is first met,
 * through the reader, so a library is known from the moment it is loaded and one that is being
 * unloaded can only fail the lookup. Only the residents are looked up beforehand. */
#ifndef SF_NATIVE_MODULE_H
#define SF_NATIVE_MODULE_H

#include "safe/reader.h"

typedef struct {
    uintptr_t bias; /* address = ELF address + bias */
    uintptr_t path; /* a C string */
    sf_range code;  /* the executable segment with the address */
    sf_range eh_frame_hdr;
    size_t path_window; /* so many bytes at `path` are always there */
    sf_range identity;  /* its build id, or else the loader's copy of its path */
    uint32_t stamp;     /* sf_module_stamp of the identity */
    bool is_vdso;
    bool permanent; /* it cannot be unloaded */
} sf_module;

/* `libjvm` is any address in that library. Not signal-safe. */
void sf_modules_init(const void *libjvm);

/* A resident's unwind tables become the reader's window. */
bool sf_module_find(sf_reader *reader, uintptr_t address, sf_module *module);

/* The start of the function that holds `address`, by its library's unwind table, or 0. */
uintptr_t sf_function_at(sf_reader *reader, uintptr_t address);

/* Whether it lies in _start, which has no unwind table in programs built with an old libc. */
bool sf_is_program_entry(uintptr_t return_address);

/* Changes when the library is unloaded: its identity is then unmapped or freed. */
static inline uint32_t sf_module_stamp(sf_reader *reader, sf_range identity)
{
    return (uint32_t)sf_read_hash(reader, identity.begin, identity.size, 0);
}

#endif
