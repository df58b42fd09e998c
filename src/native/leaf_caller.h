/* Where a leaf function will return to, when its link register is unknown.
 *
 * The kernel does not tell that register of a waiting thread, and since glibc 2.41 nearly every
 * wait is in a leaf. But the leaf's caller has saved its own return address. The call before that
 * address names the caller, and the caller's code has a call of the leaf. */
#ifndef SF_NATIVE_LEAF_CALLER_H
#define SF_NATIVE_LEAF_CALLER_H

#include "arch/rule.h"
#include "safe/reader.h"

/* `pc` is in the leaf, and `outer` is taken for its caller's return address. Gives the address
 * after the first call of the leaf, or 0. `saved` is then where the caller keeps `outer`, if that
 * guess was right. */
uintptr_t sf_leaf_return_address(sf_reader *reader, uintptr_t pc, uintptr_t outer, sf_place *saved);

#endif
