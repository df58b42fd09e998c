/* One instruction of compiled code, in the terms that a stretch needs. Each CPU implements it in
 * its own folder. */
#ifndef CHAIN_OPERATION_H
#define CHAIN_OPERATION_H

#include "chain/stretch.h"

typedef struct {
    uint32_t length; /* 0 if there is no instruction */
    enum { GOES_ON, BRANCHES, JUMPS, RETURNS, IS_LOST } flow;
    uintptr_t target; /* of a jump */
    bool is_poll;     /* for a safepoint */

    bool uses_data;  /* memory other than the stack and the thread */
    unsigned access; /* 0 unless it does just what one of Unsafe's methods does */
    address_form form;
    bool moves_a_byte;
} operation;

operation operation_at(sf_reader *reader, uintptr_t pc);

#endif
