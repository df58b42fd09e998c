/* Finds the Unsafe accesses in the bytecode that a faulting instruction of C1 can stand for.
 *
 * C1 compiles each access to one instruction, and neither moves, copies nor drops it. So the search
 * goes backwards from where the stretch ends, along every path and into every method that may have
 * been inlined. A path ends once it has passed more accesses than the stretch holds, or at a place
 * with a record, which would have ended the stretch. Wherever it is in doubt, it finds too much. */
#ifndef CHAIN_SUSPECTS_H
#define CHAIN_SUSPECTS_H

#include "chain/stretch.h"
#include "chain/tree.h"

typedef struct {
    place shared; /* by all of them; no place if there is none */
    bool are_several;
    bool is_raw;    /* the last one found takes a bare address */
    bool has_rival; /* an ordinary access fits too */
    bool has_gap;   /* some code could not be searched */
} suspects;

/* `end` is the place of the stretch's record. `records_are_dense` says that all code with a record
 * anywhere has one in line, and that the stretch has passed none. */
suspects suspects_find(tree *t, const stretch *code, place end, bool records_are_dense);

#endif
