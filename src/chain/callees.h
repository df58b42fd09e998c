/* The methods that a call in bytecode can reach. They are found by name, because code can be
 * compiled, and calls inlined, before the JVM has ever resolved them. */
#ifndef CHAIN_CALLEES_H
#define CHAIN_CALLEES_H

#include "chain/budget.h"
#include "chain/bytecode.h"

enum { MAX_CALLEES = 8 };

typedef struct {
    unsigned count;
    sf_method methods[MAX_CALLEES];
} callees;

/* Returns false unless it finds them all. */
bool callees_find(budget *work, const sf_method *caller, const bytecode *call, callees *found);

#endif
