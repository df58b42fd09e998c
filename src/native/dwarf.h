/* DWARF's number formats and the expressions that unwind tables use. */
#ifndef SF_NATIVE_DWARF_H
#define SF_NATIVE_DWARF_H

#include "arch/rule.h"
#include "safe/cursor.h"

uint64_t sf_dwarf_unsigned(sf_cursor *cursor);
int64_t sf_dwarf_signed(sf_cursor *cursor);

/* Reads a pointer in one of the DW_EH_PE encodings that are absolute or relative to themselves. */
uintptr_t sf_dwarf_pointer(sf_cursor *cursor, unsigned encoding);

/* Turns the expression at the cursor, which starts with its length, into a place. `pc` is the value
 * of the pc register. `initial` is on the expression's stack at the start. */
sf_place sf_dwarf_expression(sf_cursor *cursor, uintptr_t pc, sf_place initial);

#endif
