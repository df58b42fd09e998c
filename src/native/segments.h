/* Fills in a module from its program headers, wherever those were found. */
#ifndef SF_NATIVE_SEGMENTS_H
#define SF_NATIVE_SEGMENTS_H

#include "native/module.h"

/* Takes what one header says. The module must have its bias; its code is that with `address`. */
void sf_module_read_segment(sf_reader *reader, uintptr_t header, uintptr_t address,
                            sf_module *module);

/* Gives a stamp to a module that has its segments and its path. */
void sf_module_identify(sf_reader *reader, sf_module *module);

#endif
