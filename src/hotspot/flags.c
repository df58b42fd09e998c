#include "hotspot/flags.h"

#include "hotspot/layout.h"

static uintptr_t find_flag(const char *name)
{
    uintptr_t flag = sf_word_at(sf_vm.flag.table);
    for (size_t left = sf_word_at(sf_vm.flag.count); left > 0; left--, flag += sf_vm.flag.size) {
        const char *its_name = (const char *)sf_word_at(flag + sf_vm.flag.name);
        if (its_name && strcmp(its_name, name) == 0)
            return flag;
    }
    return 0;
}

static void *value_of(uintptr_t flag)
{
    return (void *)sf_word_at(flag + sf_vm.flag.address);
}

bool sf_flag_is_on(const char *name, bool if_absent)
{
    uintptr_t flag = find_flag(name);
    return flag ? *(bool *)value_of(flag) : if_absent;
}

const char *sf_flag_text(const char *name)
{
    uintptr_t flag = find_flag(name);
    return flag ? *(const char **)value_of(flag) : NULL;
}

void sf_flag_turn_on_by_default(const char *name)
{
    enum { ORIGIN_BITS = 0xf }; /* all clear for a default value */
    uintptr_t flag = find_flag(name);
    if (flag && (sf_int_at(flag + sf_vm.flag.origin) & ORIGIN_BITS) == 0)
        *(bool *)value_of(flag) = true;
}
