/* The libraries without which the JVM cannot run. They are looked up once, so that a walk needs no
 * guarded read to find them or to read their unwind tables. */
#ifndef SF_NATIVE_RESIDENTS_H
#define SF_NATIVE_RESIDENTS_H

#include "native/module.h"

/* Takes the address at which each is mapped, or 0. Not signal-safe. */
void sf_residents_init(uintptr_t libjvm, uintptr_t libc, uintptr_t vdso);

/* The resident's unwind tables become the reader's window. */
bool sf_resident_find(sf_reader *reader, uintptr_t address, sf_module *module);

#endif
