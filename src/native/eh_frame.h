/* Unwind rules from a library's .eh_frame, read where it is mapped. The format is that of the Linux
 * Standard Base, "Exception Frames", and of DWARF 4, section 6.4. */
#ifndef SF_NATIVE_EH_FRAME_H
#define SF_NATIVE_EH_FRAME_H

#include "arch/rule.h"
#include "safe/cursor.h"

typedef enum {
    SF_UNWIND_NOTHING,
    SF_UNWIND_CALLER,    /* the rule gives the caller */
    SF_UNWIND_OUTERMOST, /* the table says that there is no caller */
    SF_UNWIND_SIGNAL,    /* the code that a signal handler returns to */
} sf_unwind;

/* `address` lies inside the instruction: for a return address, pass one less. With
 * SF_UNWIND_CALLER, `stretch` gets code around it that has the same row, which may be none. */
SF_OWN_FRAME sf_unwind sf_eh_frame_rule(sf_reader *reader, sf_range eh_frame_hdr, uintptr_t address,
                                        sf_row *row, sf_range *stretch);

/* Where the function with `address` starts, or 0. */
uintptr_t sf_eh_frame_function(sf_reader *reader, sf_range eh_frame_hdr, uintptr_t address);

/* One function's entry, with what it shares with others. */
typedef struct {
    sf_cursor shared_program, program;
    sf_range function;
    uint64_t code_unit;
    int64_t data_unit;
    uint64_t return_column;
    uint8_t pointer_encoding;
    bool has_extra_data, is_signal_frame;
} sf_fde;

/* Runs the entry's programs up to `address`. */
sf_unwind sf_fde_rule(sf_fde *fde, uintptr_t address, sf_row *row, sf_range *stretch);

#endif
