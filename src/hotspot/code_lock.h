/* The lock that the JVM holds from when it takes a block of the code cache until it has built a
 * blob there. Only a wrong pc can lead into such a block. */
#ifndef SF_HOTSPOT_CODE_LOCK_H
#define SF_HOTSPOT_CODE_LOCK_H

#include "hotspot/layout.h"

/* Call it once the JVM runs Java. Not signal-safe. */
void sf_code_lock_locate(void);

/* For JDK 8, where the first byte of a lock is set while it is held. */
static inline bool sf_code_lock_is_seen_held(void)
{
    return sf_vm.unexported.code_lock &&
           *(const volatile uint8_t *)sf_word_at(sf_vm.unexported.code_lock);
}

/* For JDKs that list their locks. */
static inline bool sf_code_lock_is_seen_free(void)
{
    return sf_vm.code_lock_owner && !sf_word_at(sf_vm.code_lock_owner);
}

#endif
