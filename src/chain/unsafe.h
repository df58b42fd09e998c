/* Knows the methods of sun.misc.Unsafe and jdk.internal.misc.Unsafe. */
#ifndef CHAIN_UNSAFE_H
#define CHAIN_UNSAFE_H

#include "hotspot/method.h"

typedef struct {
    unsigned access;   /* one ACCESS_ value, or 0 for any other method */
    bool is_intrinsic; /* C1 puts one instruction in place of the call, whatever its bytecode is */
    bool is_raw;       /* it takes an address and no object */
} unsafe_method;

unsafe_method unsafe_method_of(sf_reader *reader, const sf_method *method);

#endif
