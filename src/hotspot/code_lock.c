#include "hotspot/code_lock.h"

void sf_code_lock_locate(void)
{
    /* HotSpot has no barrier between a lock's owner and what the lock guards. */
    if (!SF_KEEPS_STORE_ORDER || !sf_vm.lock.list || !sf_vm.lock.count ||
        sf_vm.lock.name == SF_ABSENT || sf_vm.lock.owner == SF_ABSENT)
        return;
    const uintptr_t *locks = (const uintptr_t *)sf_word_at(sf_vm.lock.list);
    for (int32_t i = 0; i < sf_int_at(sf_vm.lock.count); i++)
        if (strcmp((const char *)sf_word_at(locks[i] + sf_vm.lock.name), "CodeCache_lock") == 0)
            sf_vm.code_lock_owner = locks[i] + sf_vm.lock.owner;
}
