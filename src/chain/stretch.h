/* What the machine code does from a faulting instruction to the next place whose position in the
 * bytecode is known. */
#ifndef CHAIN_STRETCH_H
#define CHAIN_STRETCH_H

#include "hotspot/nmethod.h"

/* Sets of these say what an instruction or a method may do to memory. */
enum { ACCESS_LOAD = 1, ACCESS_STORE = 2, ACCESS_EXCHANGE = 4, ACCESS_COMPARE_AND_SET = 8 };

typedef enum {
    ADDRESS_UNSAFE,    /* C1 addresses nothing but an Unsafe access in this way */
    ADDRESS_BARE,      /* one register */
    ADDRESS_DISPLACED, /* with a constant added, as for a field or an array element */
} address_form;

typedef struct {
    /* The faulting instruction. `access` is 0 unless it does just what one of Unsafe's methods
     * does. */
    unsigned access;
    address_form form;

    enum { STRETCH_LOST, STRETCH_TO_RECORD, STRETCH_TO_RETURN } end;
    uint32_t scope;    /* of the record */
    bool ends_in_jump; /* so the record may be that of the unrelated code after it */
    bool has_strayed;  /* a jump was followed, perhaps past records */

    bool has_later_code;

    /* The later instructions that use memory other than the stack and the thread. */
    unsigned later;
    unsigned later_unsafe;    /* those that are certainly Unsafe gets, puts or exchanges */
    unsigned later_bare;      /* those that may be, the certain ones among them, with no constant */
    unsigned later_displaced; /* those that may be, with one */
} stretch;

/* With `follows_jumps`, a record at the end of a jump does not end the stretch. */
stretch stretch_from(sf_reader *reader, const sf_nmethod *nmethod, uintptr_t pc,
                     bool follows_jumps);

#endif
